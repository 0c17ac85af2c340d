import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { openStorage } from '#server/storage';
import { markStore } from '#server/vault/store-marker';
import { forgeFlags, PlanlockProcess, runPlanlock } from '../support/e2e/planlock-process.js';
import { startGithubRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';
import { startPostgres, startRedis, startS3 } from '../support/services/index.js';
import { query } from '../support/services/postgres.js';
import { examineForge, like, linesOf } from './doctor-rig.js';

let rig, repo;

beforeAll(async () => {
  rig = await startGithubRig();
  repo = await rig.createRepo();
  await repo.protect('main', { contexts: ['atlantis/apply'] });
});
afterEach(() => rig.api.clear());
afterAll(() => rig?.stop());

const argsOf = (flags: object) =>
  Object.entries({ ...forgeFlags(rig), ...flags }).map(([name, value]) => `--${name}=${value}`);

async function doctor(flags: object, env = {}) {
  const { code, stdout } = await runPlanlock(['doctor', ...argsOf(flags), '--format=json'], env);
  return { code, stdout, lines: linesOf(JSON.parse(stdout).findings) };
}

function writeKey(dir: string, name: string, mode = 0o600): string {
  writeFileSync(join(dir, name), `${randomBytes(32).toString('base64')}\n`);
  chmodSync(join(dir, name), mode);
  return join(dir, name);
}

const credentials = (plan, apply) =>
  JSON.stringify({
    repos: [
      {
        id: '/.*/',
        rules: [{ dir: '**', credentials: { plan: { env: plan }, apply: { env: apply } } }],
      },
    ],
  });

it('passes beside a running server, with its variables and config file', async () => {
  const server = await new PlanlockProcess(rig).start();
  onTestFinished(() => server.destroy());
  await repo.push('topic', { 'README.md': 'More\n' });
  const config = join(server.dir, 'config.yaml');
  writeFileSync(config, `data-dir: ${server.dataDir}\n`);
  const env = {
    READ: 'read-secret-value',
    WRITE: 'write-secret-value',
    ATLANTIS_REPO_CONFIG_JSON: credentials(
      { TOKEN: { from_env: 'READ' } },
      { TOKEN: { from_env: 'WRITE' } },
    ),
  };
  const before = await server.auditEvents();

  const { code, lines, stdout } = await doctor({ config }, env);

  for (const check of ['config', 'git', 'engines', 'sandbox', 'database', 'key', 'credentials']) {
    expect(lines(check)).toEqual(like(/^ok: /));
  }
  expect(lines('artifacts')).toEqual(like(/^ok: .*this database's own/));
  expect(lines('deliveries')).toEqual(like(/^ok: .*It has had: pushes\./));
  expect(lines('repositories')).toEqual(like(/^unchecked: .*127\.0\.0\.1\/acme\/\*.* > .*--repo/));
  expect(code).toBe(0);
  expect(stdout).not.toMatch(new RegExp(`secret-value|${rig.settings.token}`));
  expect(await server.auditEvents()).toEqual(before);
  expect(readdirSync(join(server.dataDir, 'artifacts'))).toEqual(like(/^marker-/));

  const wrong = await examineForge(rig, '127.0.0.1/acme/infra_1', {
    'data-dir': server.dataDir,
    'encryption-key-file': writeKey(server.dir, 'other.key', 0o644),
    'artifact-store': scratchDir(),
  });

  expect(wrong('key')).toEqual(like(/^failure: .*mode 644/, /^failure: .*not in the key ring/));
  expect(wrong('artifacts')).toEqual(like(/^failure: The artifact store is not this database's/));
  expect(wrong('deliveries')).toEqual(like(/^warning: .*no webhook/));
});

it('shows every fault of a broken machine, gives up on a silent forge, and makes no data', async () => {
  const dir = scratchDir();
  mkdirSync(join(dir, 'bin'));
  writeFileSync(join(dir, 'bin/bwrap'), '#!/bin/sh\necho no namespaces >&2\nexit 1\n', {
    mode: 0o755,
  });
  writeFileSync(join(dir, 'write'), 'the-same-secret\n');
  const flags = {
    'data-dir': join(dir, 'data'),
    'check-timeout': '8s',
    repo: `${repo.id},127.0.0.1/other/infra`,
    'repo-config-json': credentials(
      { AWS_SECRET_ACCESS_KEY: { from_env: 'READ' }, A_TOKEN: { from_env: 'UNSET' } },
      {
        AWS_SECRET_ACCESS_KEY: { from_file: join(dir, 'write') },
        A_TOKEN: { from_file: join(dir, 'gone') },
      },
    ),
  };
  rig.api.stall();

  const env = { PATH: join(dir, 'bin'), READ: 'the-same-secret' };
  const { code, stdout } = await runPlanlock(['doctor', ...argsOf(flags)], env);

  expect(code).toBe(1);
  for (const pattern of [
    /FAILURE +git +git is missing.*\n +Fix: Install git/,
    /FAILURE +engines +Neither/,
    /FAILURE +sandbox +bubblewrap cannot make a sandbox/,
    /warning +database .*holds no Planlock data/,
    /could not check +key +There is no key yet/,
    /FAILURE +credentials .*UNSET, which is not set/,
    /FAILURE +credentials .*gone, which gives no value \(ENOENT\)/,
    /FAILURE +credentials .*the same AWS_SECRET_ACCESS_KEY/,
    /FAILURE +repositories .*does not serve 127\.0\.0\.1\/other\/infra/,
    /FAILURE +token +There was no answer within 8s/,
    /could not check +protection/,
  ]) {
    expect(stdout).toMatch(pattern);
  }
  expect(stdout).not.toContain('the-same-secret');
  expect(existsSync(flags['data-dir'])).toBe(false);
});

it('reports bad settings as a finding, and refuses bad flags of its own', async () => {
  const { code, lines } = await doctor({ port: 'many' });
  const refused = await runPlanlock(['doctor', '--format=xml']);

  expect({ code, config: lines('config') }).toEqual({
    code: 1,
    config: like(/^failure: .*--port/s),
  });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('`text` or `json`') });
});

it('checks PostgreSQL, Redis and S3, and leaves them as they were', async () => {
  const [postgres, redis, s3] = await Promise.all([startPostgres(), startRedis(), startS3()]);
  onTestFinished(async () => {
    await Promise.all([postgres.stop(), redis.stop(), s3.stop()]);
  });
  const [dir, url, bucket] = [scratchDir(), await postgres.newDatabase(), await s3.newBucket()];
  const flags = {
    'data-dir': dir,
    'database-url': url,
    'encryption-key-file': writeKey(dir, 'key'),
    'redis-url': redis.url,
    'artifact-store': `s3://${bucket}/data`,
    'artifact-endpoint': s3.endpoint,
    'embedded-workers': false,
    'plan-worker-token': 'p'.repeat(24),
    'apply-worker-token': 'a'.repeat(24),
    'repo-config-json': credentials({ TOKEN: { from_env: 'T' } }, { TOKEN: { from_env: 'T' } }),
  };

  const fresh = await doctor(flags, s3.env);

  expect(fresh.code).toBe(0);
  expect(fresh.lines('database')).toEqual(like(/^warning: .*holds no Planlock data/));
  expect([...fresh.lines('redis'), ...fresh.lines('artifacts')]).toEqual(like(/^ok: /, /^ok: /));
  expect(fresh.lines('credentials')).toEqual(
    like(/^unchecked: /, /^unchecked: Remote plan and apply/),
  );
  expect([...fresh.lines('engines'), ...fresh.lines('sandbox')]).toEqual(
    like(/^unchecked/, /^unchecked/),
  );
  expect(fresh.lines('workers')).toEqual(like(/^warning: No plan/, /^warning: No apply/));
  expect(await query(url, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
  expect([await s3.list(bucket), await redis.command('DBSIZE')]).toEqual([[], 0]);

  const artifacts = { kind: 'directory', dir: join(dir, 'elsewhere') } as const;
  const settings = {
    dataDir: dir,
    databaseUrl: url,
    encryptionKeyFile: join(dir, 'key'),
    artifacts,
  };
  const { database, store, ring } = await openStorage(settings, 'server', Date.now());
  await markStore(database, store);
  await database.close();
  const wrapped = ring.wrap({ keyBase64: randomBytes(32).toString('base64'), context: 'a' });
  const row = (id, text) => `('${id}', '${text}', '"${id}"')`;
  const rows = [row('a', wrapped), row('swapped', wrapped), row('old', `v1.${'0'.repeat(16)}.AA`)];
  await query(url, `INSERT INTO data_keys (id, wrapped, context) VALUES ${rows.join()}`);
  await query(url, 'DELETE FROM migrations WHERE id = (SELECT max(id) FROM migrations)');
  const migrations = await query(url, 'SELECT name FROM migrations');
  const badRedis = redis.url.replace('@', 'x@');

  const older = await doctor({ ...flags, 'redis-url': badRedis, repo: repo.id }, s3.env);

  expect(older.lines('database')).toEqual(like(/^warning: .*runs 1 of/));
  expect(older.lines('key')).toEqual(
    like(/^failure: .*key 0{16}/, /^failure: .*: 1, such as swapped/),
  );
  expect(older.lines('artifacts')).toEqual(like(/^failure: .*not this database's/));
  expect(older.lines('redis')).toEqual(like(/^failure: .*refuses the password/));
  expect(older.lines('deliveries')).toEqual(like(/^warning: .*no webhook/));
  expect(await query(url, 'SELECT name FROM migrations')).toEqual(migrations);

  await query(url, "INSERT INTO migrations (timestamp, name) VALUES (1, 'Future1')");
  await redis.crash();
  const broken = await doctor(
    { ...flags, 'artifact-store': 's3://no-such-bucket' },
    { ...s3.env, AWS_SECRET_ACCESS_KEY: 'not-the-secret' },
  );

  expect(broken.lines('database')).toEqual(like(/^failure: .*newer Planlock/));
  expect(broken.lines('redis')).toEqual(like(/^failure: .*unavailable.* > Check that Redis/));
  expect(broken.lines('artifacts')).toEqual(like(/^failure: .*refused.* > .*AWS credentials/));
  expect(broken.lines('key')).toEqual(['unchecked: The database cannot be opened.']);

  await query(
    url,
    `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET default_transaction_read_only = on`,
  );
  await query(url, "BEGIN READ WRITE; DELETE FROM migrations WHERE name = 'Future1'; COMMIT");
  const key = flags['encryption-key-file'];
  const inProcess = (databaseUrl: string) =>
    examineForge(rig, repo.id, {
      'database-url': databaseUrl,
      'encryption-key-file': key,
      'artifact-store': artifacts.dir,
    });

  expect((await inProcess(url))('database')).toEqual(like(/^failure: .*read-only/));
  expect((await inProcess(url.replace('@', 'x@')))('database')).toEqual(
    like(/^failure: .* > Check the user/),
  );
  for (const { stdout } of [fresh, older, broken]) {
    for (const secret of [url, redis.url]) expect(stdout).not.toContain(new URL(secret).password);
  }
});
