import { expect, it } from 'vitest';
import { parseAllowedHost } from '#core/network';
import { FORKS, RUNAWAYS, SMALL_LIMITS } from '../support/runaways.js';
import { APPLY, INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

const PROJECT = { 'app/main.tf': ONE_RESOURCE };
const startSmallRig = (execution = {}, options = {}) =>
  startRig({ execution: { limits: SMALL_LIMITS, poolSize: 3, ...execution }, ...options });

it.each(['bubblewrap', 'none'])('stops each runaway, and no other run, in %s', async (sandbox) => {
  const rig = await startSmallRig({ sandbox });
  const steps = (script, workspaceId) => ({ ...workflow([sh(script), INIT, PLAN]), workspaceId });
  const bystander = rig.startPlan(PROJECT, steps('sleep 3', 'bystander'));

  for (const [name, { script, message }] of Object.entries(RUNAWAYS)) {
    // Without a sandbox, /tmp is the host's, and a directory may be closed to the worker.
    const own =
      sandbox === 'none' ? script.replaceAll('/tmp/', '~/').replace('-m 300', '') : script;
    const { result, log } = await rig.plan(PROJECT, steps(own, name));
    expect(result, name).toEqual({ outcome: 'failed', output: expect.stringContaining(message) });
    expect(log, name).not.toContain('SURVIVED');
  }

  expect((await bystander.ended).result.outcome).toBe('changes');
  expect((await rig.plan(PROJECT)).result.outcome).toBe('changes');
});

it('kills a plan that ignores the interrupt far over its limit, without waiting out the grace', async () => {
  const rig = await startSmallRig({}, { graceMs: { plan: 600_000, apply: 600_000 } });
  const script = `trap '' INT; for i in $(seq 100); do sleep 40 & done; wait; echo SURVIVED`;

  const { result, log } = await rig.plan({}, workflow([sh(script)]));

  expect(result.output).toContain(RUNAWAYS.processes.message);
  expect(log).not.toContain('SURVIVED');
});

it('fails a plan whose last step ends well after a breach', async () => {
  const rig = await startSmallRig();
  const script = `trap 'exit 0' INT; ${FORKS}`;

  const { result } = await rig.plan({}, { ...workflow([sh(script)]), unverifiedApply: true });

  expect(result).toEqual({
    outcome: 'failed',
    output: expect.stringContaining(RUNAWAYS.processes.message),
  });
});

it('counts what an env step prints', async () => {
  const rig = await startSmallRig();
  const step = { kind: 'env-command', name: 'VALUE', command: RUNAWAYS.output.script };

  const { result } = await rig.plan({}, workflow([step]));

  expect(result.output).toContain(RUNAWAYS.output.message);
});

it('interrupts an apply once, also under a network rule, so that its state is saved', async () => {
  const rig = await startSmallRig();
  const network = { allow: [parseAllowedHost(new URL(rig.backend.address('app')).host)] };
  const main = `${ONE_RESOURCE}
    resource "terraform_data" "forks" {
      input = terraform_data.one.id
      provisioner "local-exec" { command = ${JSON.stringify(FORKS)} }
    }`;

  const { result } = await rig.apply(await rig.plan({ 'app/main.tf': main }, { network }));

  expect(result.outcome).toBe('failed');
  expect(result.output).toContain('Gracefully shutting down');
  expect(result.output).toContain(RUNAWAYS.processes.message);
  expect(result.output).not.toContain('Two interrupts');
  expect(rig.backend.state('app').resources).toHaveLength(2);
  expect(rig.backend.locks.size).toBe(0);
});

it("cuts an apply's output, and lets it finish", async () => {
  const rig = await startSmallRig();
  const chatty = sh(`yes "$(seq -s ' ' 200)" | head -n 8000; echo last words`);

  const { result, log } = await rig.apply(
    await rig.plan(PROJECT, workflow([INIT, PLAN], [chatty, APPLY])),
  );

  expect(result).toMatchObject({ outcome: 'applied', completed: [{ action: 'created' }] });
  expect(log.length).toBeLessThan(1.5 * SMALL_LIMITS.output);
  expect(log).toContain(`last words\n\n[Output is left out: the run ${RUNAWAYS.output.message}.]`);
  expect(log).toContain('Apply complete!');
});
