import { afterAll, beforeAll, expect, it } from 'vitest';
import { ask, planned, replanned, statusBecomes } from '../support/e2e/conversation.js';
import { applied, refusal } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

let rig, server;

beforeAll(async () => {
  rig = await startGiteaRig();
  server = await new PlanlockProcess(rig).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

const sized = (size) =>
  `variable "size" { default = ${size} }\nresource "terraform_data" "app" { input = var.size }\n`;

it("does not let one writer choose and approve a plan on someone else's pull", async () => {
  const repo = await rig.createRepo({ 'db/main.tf': valueProject('one') });
  const pull = await repo.openPull({ files: { 'README.md': 'A typo, mended.\n' } });
  await replanned(pull, () => pull.comment('atlantis plan -d db', 'bob'));
  expect(await ask(pull, 'atlantis approve', 'bob')).toContain(
    '**not counted**, because they chose',
  );

  await replanned(pull, () => repo.push('main', { 'db/main.tf': valueProject('two') }));
  await pull.approve('bob');
  expect(await refusal(pull)).toEqual([
    expect.stringContaining('`bob` does not count: they chose'),
  ]);
  await pull.approve('carol');
  await applied(pull);

  await replanned(pull, () => pull.comment('atlantis plan -- -destroy', 'carol'));
  await pull.approve('carol');
  expect(await refusal(pull)).toEqual([
    expect.stringContaining('`carol` does not count: they chose'),
  ]);
});

it('does not let the author revive an approval by asking for another review', async () => {
  const pull = await (await rig.createRepo()).openPull({ files: { 'app/main.tf': sized(1) } });
  await planned(pull);
  await ask(pull, 'atlantis approve', 'bob');
  await pull.requestChanges('bob');

  const path = `/repos/${pull.repo.name}/pulls/${pull.number}/requested_reviewers`;
  await rig.driver.users.alice.call('POST', path, { reviewers: ['bob'] });

  expect(await refusal(pull)).toEqual([expect.stringContaining('they have requested changes')]);
  await pull.approve('bob');
  await applied(pull);
});

it('does not turn green when arguments hide the change', async () => {
  const pull = await (await rig.createRepo()).openPull({ files: { 'app/main.tf': sized(1) } });
  await planned(pull);

  const comment = await replanned(pull, () => pull.comment('atlantis plan -- -destroy'));

  expect(comment).toMatch(/No changes[^]*Arguments can hide changes/);
  await statusBecomes(pull, 'atlantis/plan', 'success');
  expect(await ask(pull, 'atlantis help')).toContain('atlantis plan');
  expect((await pull.statuses())['atlantis/apply'].state).toBe('pending');
});

it('keeps its unapplied project while its merge is only half visible', async () => {
  const pull = await (await rig.createRepo()).openPull({ files: { 'app/main.tf': sized(1) } });
  await planned(pull);

  await pull.repo.push('main', { 'app/main.tf': sized(1) });

  expect(await refusal(pull)).toEqual([expect.stringContaining('Not approved')]);
  expect((await pull.statuses())['atlantis/apply'].state).toBe('pending');
});
