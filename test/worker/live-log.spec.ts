import { expect, it, vi } from 'vitest';
import { APPLY, INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

it('streams a step of an apply that knows all its secrets: redacted, and each line once', async () => {
  const rig = await startRig();
  await rig.apply(await rig.plan({ 'app/main.tf': ONE_RESOURCE }));
  const leak = sh(`echo before; printf %s "$TF_HTTP_PASSWORD" | head -c 9; sleep 0.6
    echo "$TF_HTTP_PASSWORD" | tail -c +10; echo after; sleep 600`);
  const files = { 'app/main.tf': ONE_RESOURCE.replace('= "one"', '= "two"') };
  const planned = await rig.plan(files, workflow([INIT, PLAN], [leak, APPLY]));
  rig.gateway.lostAnswers = 2;

  const run = rig.startApply(planned);
  await vi.waitUntil(() => run.live.includes('after'), { timeout: 120_000 });
  run.stop = true;
  await run.ended;

  expect(planned.live).toContain('Initializing the backend...');
  expect(planned.live.join()).not.toContain('"two"');
  expect(run.live.slice(0, 4)).toEqual([
    '--- Step 1 of the apply stage (run)',
    'before',
    '(redacted)',
    'after',
  ]);
});
