import { afterAll, beforeAll, expect, it } from 'vitest';
import { BrowserRig } from '../support/browser/browser-rig.js';
import { button, confirmWithReason, heading, main, region } from '../support/browser/controls.js';
import { expectText, expectUsable } from '../support/browser/expectations.js';
import { linkIn, plannedPull, resourceRunning } from '../support/browser/pulls.js';
import { botSays } from '../support/e2e/conversation.js';
import { applied, apply, backendRule, SIDE_BY_SIDE } from '../support/e2e/gate.js';
import { valueProject } from '../support/e2e/terraform.js';
import { StateBackend } from '../support/state-backend.js';

const rig = new BrowserRig();
let backend;

beforeAll(async () => {
  backend = await StateBackend.start();
  const repos = [{ id: '/.*/', apply_requirements: [], rules: [backendRule(backend)] }];
  await rig.start({ repos: JSON.stringify({ repos }) });
});

afterAll(() => Promise.all([rig.stop(), backend?.close()]));

it("releases a killed engine's lock and resolves its apply", SIDE_BY_SIDE, async () => {
  const code = backend.block('app') + resourceRunning('fatal', 'sleep 1; kill -9 $PPID');
  const { pull } = await plannedPull(rig.forge, { 'app/main.tf': valueProject('one', code) });
  const runUrl = linkIn(await apply(pull), 'runs');
  const { ID } = JSON.parse(backend.locks.get('app'));

  const page = await rig.visit('bob', runUrl);
  const card = region(page, 'Recovery');
  await expectText(card, new RegExp(`${ID} held by .* Most likely left by this apply`));
  await expectText(card, 'Not in the state terraform_data.value');
  await expectText(region(page, 'Progress'), 'terraform_data.fatal In doubt');
  await expectUsable(page);

  await button(card, 'Release lock').click();
  await button(page.getByRole('dialog'), 'Preview it').click();
  await expectText(heading(page), 'Plan of app');
  await expectText(main(page), `Applying this will release the state lock ${ID}`);
  await expectText(page.getByRole('tabpanel'), `The state's lock has the ID ${ID}`);
  await botSays(pull, /^## Lock release for/);
  expect(backend.locks.has('app')).toBe(true);
  await applied(pull);
  expect(backend.locks.has('app')).toBe(false);

  await page.goto(runUrl);
  await expectText(card, 'State lock Free');
  await button(card, 'Resolve').click();
  await confirmWithReason(page, 'Mark as resolved', 'Nothing real was made.');
  await botSays(pull, /\*\*Resolved\.\*\*/);
});
