import { describe, expect, it } from 'vitest';
import { loadServerSettings } from './load-settings.js';
import { loadWorkerSettings } from './load-worker-settings.js';

const [PLAN, APPLY] = ['p'.repeat(32), 'a'.repeat(32)];
const REDIS = 'redis://:hunter2@127.0.0.1';

describe('a server', () => {
  const load = (flags) =>
    loadServerSettings(
      {
        'repo-allowlist': '*',
        'gh-user': 'bot',
        'gh-token': 't',
        'gh-webhook-secret': 's',
        ...flags,
      },
      { HOME: '/home/planlock' },
    );

  it.each([
    [{}, { kind: 'directory', dir: '/home/planlock/.planlock/artifacts' }],
    [{ 'artifact-store': '/mnt/shared/' }, { kind: 'directory', dir: '/mnt/shared' }],
    [
      { 'artifact-store': 's3://plans' },
      { kind: 's3', bucket: 'plans', prefix: '', endpoint: null },
    ],
    [
      { 'artifact-store': 's3://plans/a/b/', 'artifact-endpoint': 'http://127.0.0.1:9000' },
      { kind: 's3', bucket: 'plans', prefix: 'a/b', endpoint: 'http://127.0.0.1:9000' },
    ],
  ])('finds its store from %o', async (flags, artifacts) => {
    expect((await load(flags)).settings.storage.artifacts).toEqual(artifacts);
  });

  it.each([
    [{ 'database-url': 'postgres://u:hunter2@db/p' }, 'needs `--encryption-key-file`'],
    [{ 'database-url': 'mysql://u:hunter2@db/p' }, 'like `postgres://'],
    [{ 'redis-url': 'hunter2@redis:6379' }, 'like `redis://'],
    [{ 'artifact-store': 'gs://plans' }, 'like `s3://bucket/prefix`'],
    [{ 'artifact-endpoint': 'http://127.0.0.1' }, 'needs an `--artifact-store`'],
    [
      { 'embedded-workers': false, 'redis-url': REDIS, 'plan-worker-token': PLAN },
      'nothing could apply',
    ],
    [{ 'plan-worker-token': PLAN }, 'needs `--redis-url`'],
    [{ 'redis-url': REDIS, 'plan-worker-token': 'hunter2' }, 'at least 24'],
    [
      { 'redis-url': REDIS, 'plan-worker-token': PLAN, 'apply-worker-token': `${APPLY},${PLAN}` },
      'must differ',
    ],
    [{ 'log-retention': 'a month' }, 'needs a duration'],
  ])('refuses %o without showing a secret', async (flags, cause) => {
    const { message } = await load(flags).catch((error) => error);

    expect(message).toContain(cause);
    expect(message).not.toMatch(/hunter2|pppp/);
  });

  it('without embedded workers warns of a flag that only they would read', async () => {
    const tokens = { 'plan-worker-token': PLAN, 'apply-worker-token': APPLY };

    const { warnings } = await load({
      ...tokens,
      'redis-url': REDIS,
      'embedded-workers': false,
      'parallel-pool-size': '4',
    });

    expect(warnings).toEqual([
      expect.stringContaining('`--parallel-pool-size` does not reach remote workers'),
    ]);
  });
});

describe('a worker', () => {
  const env = { PLANLOCK_REDIS_URL: REDIS, PLANLOCK_WORKER_TOKEN: PLAN };
  const flags = { role: 'plan', 'server-url': 'http://127.0.0.1:4141/' };

  it('names all that it lacks at once', async () => {
    await expect(loadWorkerSettings({}, {})).rejects.toThrow(
      /--role.*--server-url.*--worker-token.*--redis-url/s,
    );
  });

  it("warns that it has been given a server's secret", async () => {
    const { settings, warnings } = await loadWorkerSettings(flags, {
      ...env,
      ATLANTIS_GH_TOKEN: 'hunter2',
    });

    expect(settings).toMatchObject({
      role: 'plan',
      serverUrl: 'http://127.0.0.1:4141',
      token: PLAN,
    });
    expect(warnings).toEqual([expect.stringMatching(/^ATLANTIS_GH_TOKEN.*is for servers/)]);
  });
});
