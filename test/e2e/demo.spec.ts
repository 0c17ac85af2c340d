import { expect, it } from 'vitest';
import { NOTHING, startDemo } from '../support/e2e/demo-process.js';

it("plays the whole story with --auto, whatever the user's own variables say", async () => {
  const env = { ATLANTIS_DISABLE_AUTOPLAN: 'true', PLANLOCK_ALLOW_COMMANDS: 'plan' };
  const demo = startDemo(['--auto'], { env });

  expect(await demo.exitCode, demo.output).toBe(0);

  const inOrder = [
    'network: Plan: 2 to add',
    'Apply refused',
    'Waiting for a lock held by #1',
    'bob approves',
    'app: Apply succeeded',
    'Merged',
    'app: Plan: 0 to add, 1 to change, 0 to destroy',
    String.raw`Valid: \d+ events`,
    'alerts: terraform_data.pager is unapplied',
    'Drift fix 1 is applied, and a new check finds no drift',
    'All 10 steps happened',
  ];
  expect(demo.output).toMatch(new RegExp(inOrder.join('[^]*')));
  expect(demo.output).not.toContain('--sandbox=none');
  expect(demo.leftOver()).toEqual(NOTHING);
});
