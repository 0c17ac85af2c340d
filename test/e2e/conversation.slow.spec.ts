import { afterAll, beforeAll, expect, it } from 'vitest';
import { ask, botSays, planned, replanned, statusBecomes } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { applied, auditOf, refusal } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const REPOS = `
repos:
  - id: /.*/
    managed_state: true
    apply_requirements: [approved, mergeable]
    allowed_overrides: [silence_pr_comments]
    delete_source_branch_on_merge: true`;

let rig, server;

beforeAll(async () => {
  rig = await startGiteaRig();
  const flags = {
    automerge: 'true',
    'disable-automerge-label': 'hold',
    'disable-autoplan-label': 'no-plan',
    'disable-unlock-label': 'keep',
    'emoji-reaction': 'eyes',
    'ignore-vcs-status-names': 'other',
    'hide-prev-plan-comments': 'true',
    'hide-unchanged-plan-comments': 'true',
    'silence-no-projects': 'true',
    'silence-vcs-status-no-projects': 'true',
  };
  server = await new PlanlockProcess(rig, { repos: REPOS, flags }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

const happens = (what, probe) => eventually(probe, () => `${what} did not happen.\n${server.log}`);

async function approvedPull(contexts) {
  const repo = await rig.createRepo();
  await rig.driver.protect(repo.name, 'main', { contexts, approvals: 1 });
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
  await planned(pull);
  await pull.approve('bob');
  return pull;
}

it('waits for CI but not for its own required status, then merges and deletes the branch', async () => {
  const pull = await approvedPull(['atlantis/apply', 'ci']);
  await pull.setStatus('ci', 'pending');
  expect(await refusal(pull)).toEqual([expect.stringContaining('required check `ci`')]);
  await pull.setStatus('ci', 'success');

  expect(await applied(pull, '--auto-merge-method squash')).toContain('merged automatically');

  await botSays(pull, /Locks were released/);
  expect((await pull.read()).state).toBe('merged');
  await expect(pull.repo.head(pull.branch)).rejects.toThrow('has no branch');
  expect(await auditOf(server, pull, 'pull.automerge')).toMatchObject([
    { outcome: 'ok', actor: 'alice' },
  ]);
  const { parents } = await rig.driver.admin.call(
    'GET',
    `/repos/${pull.repo.name}/git/commits/main`,
  );
  expect(parents).toHaveLength(1);
});

it("applies without another server's status, and says that it keeps the pull from merging", async () => {
  const pull = await approvedPull(['atlantis/apply', 'other/apply']);

  await applied(pull);

  expect(await botSays(pull, /Not merged/)).toContain('required check `other/apply`');
  expect((await pull.read()).state).toBe('open');
});

it.each([
  ['the comment', '--auto-merge-disabled', []],
  ['a label', '', ['Hold']],
])('leaves the merge to people when %s says so', async (_who, flags, labels) => {
  const pull = await approvedPull([]);
  if (labels.length > 0) await pull.label(...labels);

  expect(await applied(pull, flags)).toContain('**Next:** merge this pull');

  await ask(pull, 'atlantis help');
  expect((await pull.read()).state).toBe('open');
});

it('keeps quiet where it is told to, reacts to commands and folds replaced plans', async () => {
  const repo = await rig.createRepo({
    'atlantis.yaml': `version: 3
projects:
  - dir: app
  - dir: empty
  - { dir: quiet, silence_pr_comments: [plan] }`,
    'app/main.tf': valueProject('one'),
    'empty/main.tf': '',
    'quiet/main.tf': '',
    'theirs/main.tf': valueProject('one'),
  });
  const pull = await repo.openPull({ files: { 'README.md': 'No project.\n' } });
  await pull.label('no-plan', 'keep');
  const commandId = await pull.comment('atlantis plan');
  await pull.comment('atlantis plan -d theirs');
  await ask(pull, 'atlantis help');
  expect(await pull.botComments()).toEqual([expect.stringContaining('atlantis apply')]);
  expect(await pull.statuses()).toEqual({});
  const reactions = () => rig.driver.listReactions(repo.name, commandId);
  await happens('The reaction', async () => (await reactions()).includes('eyes'));

  await pull.push({
    'app/main.tf': valueProject('two'),
    'empty/main.tf': '# Still nothing.\n',
    'quiet/main.tf': valueProject('unshown'),
  });
  await statusBecomes(pull, 'atlantis/plan', 'pending', /0\/3 projects planned/);
  const first = await replanned(pull, () => pull.comment('atlantis plan'));
  expect(first).toContain('No changes in 1 project.');
  expect(first).toMatch(/### `quiet`/);
  expect(first).toContain('two');
  expect(first).not.toMatch(/unshown|`empty`/);
  expect(await ask(pull, 'atlantis unlock')).toContain('has the label `keep`');

  await replanned(pull, () => pull.comment('atlantis plan -d app'));
  await replanned(pull, () => pull.comment('atlantis plan -d app'));
  const folds = async () =>
    (await pull.botComments())
      .filter((body) => body.includes('## Plan for'))
      .map((body) => body.startsWith('<details>'));
  await happens('Folding', async () => (await folds()).includes(true));
  expect(await folds()).toEqual([false, true, false]);
});
