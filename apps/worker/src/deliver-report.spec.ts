import { pino } from 'pino';
import { expect, it } from 'vitest';
import { TooLargeError } from '#core/run-gateway';
import { deliverReport } from './deliver-report.js';

const long = `${'x'.repeat(2_000_000)}the end`;

async function throughNarrowProxy(phase, result) {
  let taken;
  const finish = async (_lease, report) => {
    if (JSON.stringify(report).length > 1_000_000) throw new TooLargeError('Raise the limit.');
    taken = report;
  };
  const report = { phase, result, log: long, shownLog: long };
  await deliverReport({ finish }, {}, report, pino({ enabled: false }));
  return taken;
}

it("gets an apply's outcome past a proxy that refuses its whole report", async () => {
  const result = { outcome: 'applied', output: long, completed: [], stateRescued: true };

  expect(await throughNarrowProxy('apply', result)).toMatchObject({
    result: { outcome: 'applied', stateRescued: true },
    shownLog: expect.stringMatching(/Raise the limit.*the end$/s),
  });
});

it('fails a plan whose report does not get through, and says why', async () => {
  const { result } = await throughNarrowProxy('plan', { outcome: 'changes', review: {} });

  expect(result).toEqual({ outcome: 'failed', output: expect.stringContaining('Raise the limit') });
});
