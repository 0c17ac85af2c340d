import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { UnavailableError } from '#core/errors';
import { createForge } from '#forge/create-forge';
import { startGitlabRig } from '../support/forge/index.js';

let rig, forge, repo;

beforeAll(async () => {
  rig = await startGitlabRig();
  forge = createForge(rig.settings);
  repo = await rig.createRepo();
});
afterEach(() => rig.api.clear());
afterAll(() => rig?.stop());

const status = (state, context = 'atlantis/apply') => ({ context, state, description: state });

it("has a stand-in whose replies and webhooks fit gitbeaker's types", async () => {
  const options = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node';
  const args = [
    'node_modules/typescript-native/bin/tsc',
    ...options.split(' '),
    'test/support/forge/gitlab/json.ts',
    'test/support/forge/gitlab/setup.ts',
  ];

  const { stdout, code } = await promisify(execFile)(process.execPath, args).catch(
    (error) => error,
  );

  expect({ stdout, code }).toEqual({ stdout: '', code: undefined });
});

it('puts statuses into the merged results pipeline, but not into that of an earlier head', async () => {
  const pull = await repo.openPull({ files: { a: '1' } });
  const [head, pipeline] = [
    await pull.head(),
    await rig.driver.startPipeline(repo.name, pull.number),
  ];

  await forge.setStatus(repo.name, head, status('pending'));
  await forge.setStatus(repo.name, head, status('pending'));
  // GitLab goes on naming the old pipeline until the new head has one.
  pipeline.forHead = await pull.push({ a: '2' });
  await forge.setStatus(repo.name, pipeline.forHead, status('success'));

  expect(rig.driver.gitlab.pipelines).toMatchObject([
    { id: pipeline.id, jobs: [{ name: 'atlantis/apply', status: 'running' }] },
    { sha: pipeline.forHead, ref: pull.branch, jobs: [{ status: 'success' }] },
  ]);
});

it("reports on a fork's head, tries again after a 409, and hides no other refusal", async () => {
  const pull = await repo.openPull({ via: 'fork', author: 'reader', files: { b: '1' } });
  const set = async () => forge.setStatus(repo.name, await pull.head(), status('pending'));

  rig.api.fail({ method: 'POST', status: 409 });
  await expect(set()).rejects.toThrow(UnavailableError);
  rig.api.fail({ method: 'POST', status: 400 });
  await expect(set()).rejects.toMatchObject({ status: 400 });
  await set();

  expect(await pull.statuses()).toMatchObject({ 'atlantis/apply': { state: 'pending' } });
});

it('runs no quick action from a comment, and refuses a method that the project lacks', async () => {
  const pull = await repo.openPull();

  await forge.createComment(pull.ref, 'Output:\n\n/close\n\n\r/cl\rose');
  const merge = forge.actions.merge(await forge.getPull(pull.ref), 'rebase');

  await expect(merge).rejects.toThrow('does not merge by the method rebase');
  expect((await pull.read()).state).toBe('open');
});

it('keeps an issue from Guests, who may not read the code', async () => {
  await forge.issues.open(repo.name, { title: 'Drift in app', body: 'Values' });

  const { body } = rig.api.calls.findLast(({ path }) => path.endsWith('/issues'));
  expect(JSON.parse(body)).toMatchObject({ confidential: true });
});
