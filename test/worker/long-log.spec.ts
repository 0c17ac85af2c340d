import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { piecesOf } from '#core/log-text';
import { INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

const MB = 1_000_000;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function retainedBytes() {
  // The first pass only starts to free buffers.
  collectGarbage();
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

it('redacts and reports a log of 100 MB without holding it', async () => {
  const rig = await startRig({
    execution: { passEnv: ['API_TOKEN'] },
    env: { API_TOKEN: 'correct horse' },
  });
  const files = { 'app/main.tf': ONE_RESOURCE };
  await rig.plan(files);
  const before = retainedBytes();
  const seen = { characters: 0, pieces: 0, retained: 0, leaked: false, end: '' };
  const finish = rig.gateway.finish.bind(rig.gateway);
  rig.gateway.finish = async (lease, report) => {
    for await (const piece of piecesOf(report.log)) {
      if (seen.pieces++ % 200 === 0) seen.retained = Math.max(seen.retained, retainedBytes());
      seen.characters += piece.length;
      seen.leaked ||= /correct|horse/.test(piece);
      seen.end = (seen.end + piece).slice(-5000);
    }
    return finish(lease, { ...report, log: '' });
  };

  // Hidden, because the review would keep a part of it.
  const flood = sh(`yes "$API_TOKEN ${'x'.repeat(85)}" | head -c ${100 * MB}`, 'hide');
  const { result } = await rig.plan(
    { ...files, 'app/other.tf': '' },
    workflow([INIT, flood, PLAN]),
  );

  expect(result.outcome).toBe('changes');
  expect(seen.characters).toBeGreaterThan(30 * MB);
  expect(seen.end).toContain('1 to add');
  expect(seen.retained - before).toBeLessThan(8 * MB);
  expect(seen.leaked).toBe(false);
});
