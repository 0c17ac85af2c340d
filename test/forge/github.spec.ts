import { createHmac } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { UnavailableError } from '#core/errors';
import { createForge } from '#forge/create-forge';
import { apiUrlOf } from '#forge/github/client';
import { SCAN_FILE, STRICT_RULES } from '../support/forge/github/rulesets.js';
import { startGithubRig } from '../support/forge/index.js';

let rig, forge, repo, pull;

beforeAll(async () => {
  rig = await startGithubRig();
  forge = createForge(rig.settings);
  repo = await rig.createRepo();
  pull = await repo.openPull({ files: { a: '1' } });
});
afterAll(() => rig?.stop());

it('finds the API of github.com and of an Enterprise server', () => {
  expect(apiUrlOf('https://github.com')).toBe('https://api.github.com');
  expect(apiUrlOf('https://git.example.test:8443')).toBe('https://git.example.test:8443/api/v3');
});

it('reads a form-encoded webhook like a JSON one', async () => {
  await pull.comment('atlantis plan -- -var a=b&c+d é');
  const json = repo.deliveries().at(-1);
  const body = Buffer.from(new URLSearchParams({ payload: json.body.toString() }).toString());
  const signature = createHmac('sha256', rig.settings.webhookSecret).update(body).digest('hex');
  const headers = {
    ...json.headers,
    'content-type': 'application/x-www-form-urlencoded',
    'x-hub-signature-256': `sha256=${signature}`,
  };

  const reading = forge.readWebhook({ headers, body });

  expect(reading.event.comment.body).toBe('atlantis plan -- -var a=b&c+d é');
  expect(reading).toEqual(forge.readWebhook(json));
});

it.each([
  [
    'until the hourly limit resets, by the clock of GitHub',
    {
      status: 403,
      headers: {
        date: new Date(1_000_000_000).toUTCString(),
        'x-ratelimit-remaining': '0',
        'x-ratelimit-reset': '1000090',
      },
    },
    90_000,
  ],
  ['a minute for a secondary limit', { status: 403, message: 'A secondary rate limit' }, 60_000],
  ['a minute for a bare 429', { status: 429 }, 60_000],
])('asks to wait %s', async (_name, fault, retryAfterMs) => {
  rig.api.fail(fault);

  const error = await forge.getPull(pull.ref).catch((failure) => failure);

  expect(error).toBeInstanceOf(UnavailableError);
  expect(error.retryAfterMs).toBe(retryAfterMs);
});

it('remembers the last quota that GitHub named', async () => {
  const headers = {
    'x-ratelimit-limit': '5000',
    'x-ratelimit-remaining': '12',
    'x-ratelimit-reset': '1000090',
  };
  expect(forge.lastQuota()).toBeNull();
  rig.api.fail({ headers });

  await expect(forge.getPull(pull.ref)).rejects.toThrow('502');
  await forge.getPull(pull.ref);

  expect(forge.lastQuota()).toEqual({ limit: 5000, remaining: 12, resetsAt: 1_000_090_000 });
});

it('reports a conflict, and does not wait for the merge state of a closed pull', async () => {
  const conflicting = await repo.openPull({ files: { b: '1' } });
  await repo.push('main', { b: '2' });
  const read = await forge.getPull(conflicting.ref);
  expect(await forge.findMergeObstacles(read, () => false)).toEqual([{ kind: 'conflict' }]);

  await conflicting.close();

  const obstacles = await forge.findMergeObstacles(read, () => false);
  expect(obstacles).toEqual([{ kind: 'forge-says', state: 'closed' }]);
});

it('works through a ruleset when our apply status is one of its checks', async () => {
  const ruled = await rig.createRepo();
  const change = await ruled.openPull({ files: { a: '1' } });
  rig.driver.repo(ruled.name).rules.set('main', STRICT_RULES);
  const held = rig.driver.pull(ruled.name, change.ref.number);
  const obstacles = async () =>
    forge.findMergeObstacles(await forge.getPull(change.ref), (name) => name === 'atlantis/apply');
  held.threads.push({ isResolved: true }, { isResolved: false });
  held.checkRuns.push(
    { name: 'build', conclusion: 'FAILURE' },
    { name: 'copy', conclusion: 'SUCCESS', file: { ...SCAN_FILE, repositoryName: ruled.name } },
  );
  expect(await obstacles()).toEqual([
    { kind: 'reviews-missing' },
    { kind: 'check', context: 'build' },
    { kind: 'check', context: SCAN_FILE.path },
    { kind: 'forge-says', state: 'blocked by unresolved conversations' },
    { kind: 'forge-says', state: 'blocked by commits without a verified signature' },
  ]);

  await change.approve('bob');
  Object.assign(held, { isSigned: true, threads: [{ isResolved: true }] });
  held.checkRuns.push(
    { name: 'build', conclusion: 'SUCCESS' },
    { name: 'scan', conclusion: 'SUCCESS', file: SCAN_FILE },
  );
  expect(await obstacles()).toEqual([]);

  rig.api.fail({ status: 403, body: /statusCheckRollup/ });
  expect(await obstacles()).toMatchObject([{ state: expect.stringContaining('may not read') }]);

  await ruled.push('main', { b: '1' });
  expect(await obstacles()).toEqual([{ kind: 'outdated' }]);
});
