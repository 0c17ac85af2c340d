import { expect, it, onTestFinished } from 'vitest';
import { ScaledPlanlock } from '../support/cluster/scaled-planlock.js';
import { approveAndApply, planned, statusBecomes } from '../support/e2e/conversation.js';
import { startGithubRig } from '../support/forge/index.js';

const REPOS = `
repos:
  - id: /.*/
    managed_state: true
    pre_workflow_hooks: [{ run: sh generate.sh, commands: plan }]
    post_workflow_hooks: [{ run: ls made/main.tf >$OUTPUT_STATUS_FILE, commands: apply }]
`;

const GENERATOR = `mkdir made
echo "output \\"name\\" { value = \\"$(cat name.txt)\\" }" >made/main.tf
echo '{ version: 3, projects: [{ dir: made, autoplan: { when_modified: [../name.txt] } }] }' >atlantis.yaml
`;

it('applies a wholly generated project on nodes that never saw its hooks run', async () => {
  const rig = await startGithubRig();
  const cluster = new ScaledPlanlock(rig, {
    repos: REPOS,
    flags: { 'checkout-strategy': 'branch' },
  });
  onTestFinished(async () => {
    await cluster.destroy();
    await rig.stop();
  });
  await cluster.start();
  const repo = await rig.createRepo();
  await repo.push('main', { 'generate.sh': GENERATOR });
  const pull = await repo.openPull({ files: { 'name.txt': 'generated-name' } });
  expect(await planned(pull)).toContain('generated-name');

  await cluster.restart();
  await repo.push('main', { 'unrelated.txt': '' });
  expect(await approveAndApply(pull)).toContain('name = "generated-name"');
  await statusBecomes(
    pull,
    'atlantis/post_workflow_hook: Post workflow hook #0',
    'success',
    /^made\/main.tf$/,
  );
  const events = await cluster.auditEvents();
  const requests = events.filter(({ action }) => action === 'hooks.request');
  expect(requests.map(({ details }) => details.when)).toEqual(['pre', 'post']);
});
