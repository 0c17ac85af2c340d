import { readdirSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { APPLY, INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

const slowResource = (seconds) => ({
  'app/main.tf': `${ONE_RESOURCE}
    resource "terraform_data" "slow" {
      input = terraform_data.one.id
      provisioner "local-exec" { command = "touch $HOME/started; exec sleep ${seconds}" }
    }`,
});
const WAIT = sh('touch ~/started; sleep 600');

it.each([
  ['the built-in step', 'bubblewrap', APPLY],
  ['a pipeline', 'bubblewrap', sh('tofu apply -no-color $PLANFILE | cat; exit 1')],
  ['a pipeline with no sandbox', 'none', sh('tofu apply -no-color $PLANFILE | cat; exit 1')],
])('lets the engine save its state when %s is stopped', async (_what, sandbox, step) => {
  const rig = await startRig({ execution: { sandbox } });
  const apply = rig.startApply(await rig.plan(slowResource(600), workflow([INIT, PLAN], [step])));
  await rig.reached('started');

  apply.stop = true;
  const { result } = await apply.ended;

  expect(result.outcome).toBe('stopped');
  expect(result.output).toContain('Gracefully shutting down');
  expect(result.output).not.toContain('Two interrupts');
  expect(result.completed).toEqual([{ address: 'terraform_data.one', action: 'created' }]);
  expect(rig.backend.state('app').resources).toHaveLength(2);
  expect(rig.backend.locks.size).toBe(0);
});

it('times a plan out', async () => {
  const rig = await startRig();

  const { result } = await rig.plan({}, { ...workflow([WAIT]), timeoutMs: 1000 });

  expect(result).toMatchObject({
    outcome: 'timed-out',
    output: expect.stringMatching(/timed out/),
  });
});

it('kills an apply that outlasts the grace period, and calls its outcome unknown', async () => {
  const rig = await startRig({ graceMs: { plan: 300, apply: 300 } });
  const deaf = sh(`trap '' INT; ${WAIT.command}`);
  const apply = rig.startApply(
    await rig.plan({}, { ...workflow([], [deaf]), unverifiedApply: true }),
  );
  await rig.reached('started');

  apply.stop = true;

  expect((await apply.ended).result.outcome).toBe('unknown');
  expect(rig.leftAtEnd).toEqual([]);
});

it('drops a plan whose lease is lost', async () => {
  const rig = await startRig();
  const plan = rig.startPlan({}, workflow([WAIT]));
  await rig.reached('started');

  plan.leaseLost = true;

  await vi.waitFor(() => expect(readdirSync(rig.workDir)).toEqual([]), { timeout: 60_000 });
  expect(plan.result).toBeUndefined();
});

it('on shutdown gives plans back, takes no more, and finishes the apply', async () => {
  const rig = await startRig({ execution: { poolSize: 1 } });
  const planned = await rig.plan(slowResource(1));
  const running = rig.startPlan({}, workflow([sh('touch ~/planning; sleep 600')]));
  const waiting = rig.startPlan({});
  await rig.reached('planning');
  const apply = rig.startApply(planned);
  await rig.reached('started');

  await rig.worker.stop();

  expect(running.released).toBe(true);
  expect(waiting.claimed).toBe(false);
  expect(apply.result.outcome).toBe('applied');
  expect(readdirSync(rig.workDir)).toEqual([]);
});
