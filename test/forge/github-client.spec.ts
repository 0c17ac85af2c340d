import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { createForge } from '#forge/create-forge';
import { GithubClient } from '#forge/github/client';
import { z } from 'zod';
import { GithubLimits } from '../support/forge/github/limits.js';
import { startGithubRig } from '../support/forge/index.js';

const LIMITS = [{ count: 80, perMs: 60_000 }];

let rig, repo, pull;

beforeAll(async () => {
  rig = await startGithubRig();
  repo = await rig.createRepo();
  pull = await repo.openPull({ files: { a: '1' } });
});
afterEach(() => rig.api.clear());
afterAll(() => rig?.stop());

function connect(settings = {}) {
  const [expenses, pauses]: any[][] = [[], []];
  const forge = createForge({ ...rig.settings, writeLimits: LIMITS, ...settings }, undefined, {
    admit: async (expense) => void expenses.push(expense),
    pause: async (...pause) => void pauses.push(pause),
  });
  const limits = (rig.api.front = new GithubLimits(Date.now));
  return { forge, expenses, pauses, limits };
}

it('asks GitHub at every read, and is charged only when something has changed', async () => {
  const { forge, limits } = connect();
  const first = await forge.getPull(pull.ref);

  expect(await forge.getPull(pull.ref)).toEqual(first);
  expect([rig.api.calls.length, limits.counted.length]).toEqual([2, 1]);

  const head = await pull.push({ a: '2' });
  expect((await forge.getPull(pull.ref)).headSha).toBe(head);
  rig.api.fail();
  await expect(forge.getPull(pull.ref)).rejects.toThrow('502');
});

it('finds a new page behind a full one that has not changed', async () => {
  const { forge, limits } = connect();
  const { comments } = rig.driver.pull(repo.name, pull.number);
  await pull.comment('One of many');
  while (comments.length < 100) comments.push({ ...comments[0], id: rig.driver.site.nextId() });
  expect(await forge.listComments(pull.ref)).toHaveLength(100);

  await pull.comment('atlantis unlock');

  expect(await forge.listComments(pull.ref)).toHaveLength(101);
  const counted = limits.counted.length;
  expect(await forge.listComments(pull.ref)).toHaveLength(101);
  expect(limits.counted).toHaveLength(counted);
});

it('does not offer one token the version that another has read', async () => {
  const { limits } = connect();
  const tokens = ['alice', 'bob', 'alice'].map((user) => rig.driver.tokenOf(user));
  const client = new GithubClient(
    rig.settings.baseUrl,
    { get: async () => tokens.shift() },
    30_000,
  );

  while (tokens.length > 0) await client.call(`GET /repos/${repo.name}`, {}, z.unknown());

  expect(limits.counted).toHaveLength(2);
});

it('counts a GraphQL mutation as a write, and a query as a read', async () => {
  const { forge, expenses } = connect();

  await forge.actions.fold(repo.name, await forge.createComment(pull.ref, 'Old'));
  await forge.listTeamsOf(repo.name, 'bob');

  expect(expenses.map(({ limits }) => limits)).toEqual([LIMITS, [], LIMITS, []]);
});

it('pauses only the installation that has met a limit', async () => {
  const { id, pem } = rig.driver.installApp();
  const app = { id: String(id), key: pem, slug: null, installationId: null, moduleRepos: null };
  const { forge, pauses } = connect({ token: '', app });
  rig.api.fail({ path: /pulls/, status: 403, retryAfterSeconds: 7 });

  await expect(forge.getPull(pull.ref)).rejects.toThrow('403');

  expect(pauses).toEqual([['127.0.0.1/acme', 7000]]);
});
