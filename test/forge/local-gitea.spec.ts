import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, onTestFinished } from 'vitest';
import { startLocalGitea } from '#cli/demo/gitea/local-gitea';
import { serve } from '../support/forge/loopback.js';
import { tools } from '../support/tools.js';

let dir;
beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), 'planlock-gitea-'));
});
afterEach(() => rm(dir, { recursive: true, force: true, maxRetries: 5 }));

it('takes a pull from first commit to merge without git, and is gone once stopped', async () => {
  const gitea = await startLocalGitea({ binary: tools.gitea, dir });
  onTestFinished(() => gitea.stop());
  const alice = await gitea.admin.createUser('alice');
  await gitea.admin.createOrg('acme');
  const repo = await gitea.admin.createRepo('acme', 'infra');
  await gitea.admin.addCollaborator(repo, 'alice', 'write');

  await alice.commitFiles(repo, { branch: 'main', message: 'Start', files: { 'a/b': '1' } });
  const change = { branch: 'change', from: 'main', message: 'Change', files: { 'a/b': '2' } };
  const headSha = await alice.commitFiles(repo, change);
  const { number } = await alice.openPull(repo, { head: 'change', base: 'main', title: 'Change' });
  await alice.merge(repo, number);

  expect(await alice.getPull(repo, number)).toMatchObject({ state: 'merged', headSha });
  await gitea.stop();
  expect(() => process.kill(gitea.pid!, 0)).toThrow('ESRCH');
});

it('says so when its port is taken', async () => {
  const other = await serve(() => {});
  onTestFinished(() => other.close());
  const port = Number(new URL(other.url).port);

  const start = startLocalGitea({ binary: tools.gitea, dir, port });

  await expect(start).rejects.toThrow(`Gitea cannot use port ${port}`);
});
