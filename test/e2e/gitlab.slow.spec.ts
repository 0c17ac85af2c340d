import { expect, it, onTestFinished } from 'vitest';
import { ApiClient } from '../support/console/api-client.js';
import { freePort } from '../support/console/console-server.js';
import { HttpBrowser, locationOf } from '../support/console/http-browser.js';
import { ask, botSays, planned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { applied, refusal } from '../support/e2e/gate.js';
import { API_SECRET, forgeFlags, PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig, startGitlabRig } from '../support/forge/index.js';

const REPOS = `
repos:
  - id: /.*/
    managed_state: true
  - id: localhost/acme/cloud/eu/infra-1
    apply_requirements: [approved, mergeable]
    delete_source_branch_on_merge: true`;

async function signIn(url, user) {
  const browser = new HttpBrowser();
  const asked = new URL(locationOf(await browser.fetch(`${url}/auth/gitlab`))).searchParams;
  expect(asked.get('scope')).toBe('read_user');
  const code = `${user}:${asked.get('code_challenge')}`;
  await browser.fetch(`${asked.get('redirect_uri')}?code=${code}&state=${asked.get('state')}`);
  return ApiClient.ofSession(url, browser);
}

it('takes a merge request in a nested group from plan to merge, beside GitHub', async () => {
  const [gitlab, github] = [await startGitlabRig({ host: 'localhost' }), await startGithubRig()];
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = {
    ...forgeFlags(github),
    port: String(port),
    'atlantis-url': url,
    'repo-allowlist': 'localhost/acme/cloud/*,127.0.0.1/acme/*',
    'gitlab-oauth-client-id': 'planlock',
    'gitlab-oauth-client-secret': 'secret',
    'gitlab-group-allowlist': '*:plan,acme/cloud/ops:apply',
    'web-admins': '127.0.0.1/bob',
    'emoji-reaction': 'eyes',
    automerge: 'true',
  };
  const server = new PlanlockProcess(gitlab, { repos: REPOS, flags });
  onTestFinished(async () => {
    await server.destroy();
    await Promise.all([gitlab.stop(), github.stop()]);
  });
  await server.start();
  github.webhooks.sendTo(`${url}/events`);
  await gitlab.createTeam('cloud/ops', ['alice']);
  const files = { 'app/main.tf': valueProject('one') };
  const repo = await gitlab.createRepo();
  await repo.protect('main', { contexts: ['atlantis/apply', 'ci'], approvals: 1 });
  const [pull, other] = [
    await repo.openPull({ files }),
    await (await github.createRepo()).openPull({ files }),
  ];
  await Promise.all([planned(pull), planned(other)]);

  // The bob of GitHub is an admin and may see its pull. The bob of GitLab is someone else.
  const bob = await signIn(url, 'bob');
  expect((await bob.get('session')).body.user.roles).not.toContain('admin');
  expect((await bob.get('pulls')).body.items).toMatchObject([{ repo: repo.id }]);
  expect((await (await signIn(url, 'outsider')).get('pulls')).body.items).toEqual([]);
  const locks = await fetch(`${url}/api/locks`, { headers: { 'X-Atlantis-Token': API_SECRET } });
  expect((await locks.json()).Locks.map((lock) => lock.ProjectRepo)).toContain(
    'acme/cloud/eu/infra-1',
  );

  const pipeline = await gitlab.driver.startPipeline(repo.name, pull.number);
  await eventually(
    async () =>
      pipeline.jobs.some(({ name, status }) => name === 'atlantis/apply' && status === 'running'),
    () => `The new pipeline did not get the apply status.\n${server.log}`,
  );

  await pull.approve('bob');
  await pull.setStatus('ci', 'pending');
  expect(await refusal(pull)).toEqual([expect.stringContaining('required check `ci`')]);
  await pull.setStatus('ci', 'success');
  expect(await ask(pull, 'atlantis apply', 'carol')).toContain('acme/cloud/ops');

  expect(await applied(pull)).toContain('merged automatically');

  await botSays(pull, /Locks were released/);
  expect((await pull.read()).state).toBe('merged');
  await expect(repo.head(pull.branch)).rejects.toThrow('has no branch');
  expect(gitlab.driver.gitlab.pipelines.slice(1)).toEqual([pipeline]);
  expect((await other.read()).state).toBe('open');
});
