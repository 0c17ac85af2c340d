import { generateKeyPairSync } from 'node:crypto';
import { inspect } from 'node:util';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { createForge, createForgeUsers } from '#forge/create-forge';
import { ForgeRefusedError, TokenRejectedError } from '#forge/forge';
import { startGithubRig } from '../support/forge/index.js';

let rig, app, repo, pull;

function settingsWith(more = {}) {
  const given = { id: String(app.id), key: app.pem, slug: null, installationId: null };
  return { ...rig.settings, token: '', app: { ...given, moduleRepos: null, ...more } };
}
const connect = (more = {}): any => createForge(settingsWith(more));

beforeAll(async () => {
  rig = await startGithubRig({ pageSize: 2 });
  app = rig.driver.installApp();
  repo = await rig.createRepo();
  pull = await repo.openPull({ files: { a: '1' } });
});
afterEach(() => {
  vi.useRealTimers();
  rig.api.clear();
  app.issued.length = 0;
});
afterAll(() => rig?.stop());

it('keeps one token for each repository, for the API and git, and renews it in time', async () => {
  const forge = connect();
  await Promise.all([forge.getPull(pull.ref), forge.listComments(pull.ref)]);
  const { authorization } = await forge.gitRemote(repo.name);
  expect(app.issued).toMatchObject([{ repositories: ['infra-1'] }]);
  expect(atob(authorization.slice(6))).toBe(`x-access-token:${app.issued[0].token}`);
  expect(forge.botUser).toBe('planlock-app[bot]');

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 46 * 60_000 });

  expect((await forge.gitRemote(repo.name)).authorization).not.toBe(authorization);
});

it('replaces a rejected token, and writes once', async () => {
  const forge = connect();
  await forge.getPull(pull.ref);
  app.grants.clear();

  const [id] = await Promise.all([
    forge.createComment(pull.ref, 'Applied'),
    forge.getPull(pull.ref),
  ]);
  await forge.actions.fold(repo.name, id);

  expect(await forge.listComments(pull.ref)).toMatchObject([{ id, author: forge.botUser }]);
  expect(app.issued).toHaveLength(2);
  const rejections = rig.api.fail({ status: 401, path: /pulls/, times: Infinity });
  await expect(forge.getPull(pull.ref)).rejects.toThrow(TokenRejectedError);
  expect(rejections.hits).toBe(2);
});

it('serves each installation with its own token, unless it is held to one', async () => {
  const fork = await rig.driver.fork(repo.name, 'bob');
  const forge = connect();
  await expect(forge.gitRemote(fork)).rejects.toThrow('not installed on bob/infra-1');
  app.installations.set('bob', 8);

  await forge.gitRemote(fork);
  await forge.gitRemote(repo.name);

  expect(app.issued.map(({ owner }) => owner)).toEqual(['bob', 'acme']);
  await expect(connect({ installationId: 7 }).gitRemote(fork)).rejects.toThrow(ForgeRefusedError);
});

it('reads teams, and tells who signs in by their own token', async () => {
  await rig.createTeam('ops', ['bob']);
  const [forge, users] = [connect(), createForgeUsers(settingsWith())];

  expect(await forge.isTeamMember(repo.name, 'ops', 'bob')).toBe(true);
  expect(await forge.listTeamsOf(repo.name, 'bob')).toEqual(['ops']);
  expect(app.issued).toMatchObject([{ permissions: { members: 'read' } }]);
  expect(await users.provenAccess(repo.name, 'bob')).toBe('write');
  await expect(users.identify('not-a-token')).rejects.toThrow(TokenRejectedError);
});

it('shows no token or key in an error', async () => {
  const forge = connect();
  await forge.getPull(pull.ref);
  rig.api.fail({ message: `Bad ${app.issued[0].token}` });
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const stranger = connect({ key: privateKey.export({ type: 'pkcs8', format: 'pem' }) });

  const echoed = await forge.getPull(pull.ref).catch((error) => error);
  const rejected = await stranger.getPull(pull.ref).catch((error) => error);

  expect(echoed.message).toContain('Bad [token]');
  expect(rejected.message).toContain('--gh-app-id');
  expect(inspect([echoed, rejected])).not.toMatch(/ghs_|eyJ|PRIVATE KEY/);
});

it('issues module tokens that only read, and only if asked to', async () => {
  expect(await connect().app.issueModuleToken(repo.name)).toBeNull();

  await connect({ moduleRepos: 'all' }).app.issueModuleToken(repo.name);
  await connect({ moduleRepos: ['infra-1'] }).app.issueModuleToken(repo.name);

  const readOnly = { owner: 'acme', permissions: { contents: 'read' }, token: expect.any(String) };
  expect(app.issued).toEqual([readOnly, { ...readOnly, repositories: ['infra-1'] }]);
});

it('asks once for each failed delivery, across pages and by its exact id', async () => {
  const common = { event: 'push', redelivery: false, installation_id: 7 };
  for (const [index, status_code] of [502, 200, 200, 200, 0].entries()) {
    const [id, delivered_at] = [2n ** 61n + BigInt(index), new Date().toISOString()];
    app.deliveries.unshift({ ...common, id, guid: `guid-${index}`, status_code, delivered_at });
  }
  const asked: string[] = [];
  app.onRedeliver = ({ guid }) => void asked.push(guid);

  expect(await connect().app.redeliverMissed(0)).toBe(2);
  expect(await connect().app.redeliverMissed(0)).toBe(0);
  expect(asked).toEqual(['guid-0', 'guid-4']);
});
