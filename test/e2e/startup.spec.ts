import { randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import request from 'supertest';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { findProgram } from '#sandbox/paths';
import { forgeFlags, PlanlockProcess, runPlanlock } from '../support/e2e/planlock-process.js';
import { startGiteaRig } from '../support/forge/index.js';
import { tools } from '../support/tools.js';

let rig;
let server;

beforeAll(async () => {
  rig = await startGiteaRig();
  server = await new PlanlockProcess(rig).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

const newDir = () => mkdtempSync(join(server.dir, 'start-'));

function save(name, content, mode = 0o600) {
  const file = join(newDir(), name);
  writeFileSync(file, content, { mode });
  return file;
}

/** Starts a server that differs from a good one in `flags`, and returns its complaint. */
async function refusal(flags, env = {}) {
  const all = { ...forgeFlags(rig), host: '127.0.0.1', port: 0, 'data-dir': newDir(), ...flags };
  const args = Object.entries(all).flatMap(([name, value]) =>
    value === null ? [] : `--${name}=${value}`,
  );
  const { code, stdout, stderr } = await runPlanlock(['server', ...args], env);
  expect(code, stdout + stderr).toBe(1);
  expect(stdout).not.toContain('Ready');
  expect(stderr, 'a stack trace').not.toMatch(/^\s+at /m);
  expect(stdout + stderr).not.toContain(rig.settings.token);
  return stderr.trim();
}

/** A value for PATH with nothing but these programs. */
async function pathWith(...names) {
  const dir = newDir();
  for (const name of names) {
    symlinkSync(realpathSync(await findProgram(name, tools.path)), join(dir, name));
  }
  return dir;
}

describe.concurrent('a server with bad settings does not start', () => {
  it('names a mistyped flag, without echoing its value', async () => {
    const message = await refusal({ 'gitea-tokn': rig.settings.token });

    expect(message).toMatch(/`--gitea-tokn`.*Did you mean `--gitea-token`/);
  });

  it('names every bad value at once, and where it came from', async () => {
    const config = save('config.yaml', 'log-level: info\nsandbox: docker\nplan-tll: 2h\n');
    const flags = { config, 'plan-ttl': 'soon', 'gitea-webhook-secret': null };

    const message = await refusal(flags, { ATLANTIS_CHECKOUT_STRATEGY: 'rebase' });

    expect(message).toMatch(new RegExp(`^${config}:2: .*sandbox.*bubblewrap.*none`, 'm'));
    expect(message).toMatch(new RegExp(`^${config}:3: .*Did you mean \`plan-ttl\``, 'm'));
    expect(message).toMatch(/^ATLANTIS_CHECKOUT_STRATEGY: .*merge.*branch/m);
    expect(message).toMatch(/--plan-ttl.*duration/);
    expect(message).toMatch(/--gitea-webhook-secret/);
  });

  it('names the file, line and remedy of each fault in repos.yaml', async () => {
    const lines = ['repos:', '  - id: /.*/', '    managed_stat: true', '    workflow: absent'];
    const file = save('repos.yaml', lines.join('\n'));

    const message = await refusal({ 'repo-config': file });

    expect(message).toMatch(new RegExp(`^${file}:3: .*Did you mean \`managed_state\``, 'm'));
    expect(message).toMatch(new RegExp(`^${file}:4: .*absent.*workflows`, 'm'));
  });

  it('names the line where repos.yaml is not YAML', async () => {
    const file = save('repos.yaml', 'repos:\n  - id: /.*/\n\tmanaged_state: true\n');

    expect(await refusal({ 'repo-config': file })).toMatch(new RegExp(`^${file}:3: `));
  });

  it('names a data dir that cannot be made', async () => {
    const dataDir = join(save('a-file', ''), 'data');

    expect(await refusal({ 'data-dir': dataDir })).toMatch(/^Cannot create .*--data-dir/);
  });

  it('names a data dir that it cannot write in', async () => {
    const dataDir = newDir();
    // Unlike a mode, this stops root too.
    mkdirSync(join(dataDir, 'server.lock'));

    expect(await refusal({ 'data-dir': dataDir })).toMatch(new RegExp(`${dataDir}.*--data-dir`));
  });

  it('names a database that is damaged', async () => {
    const database = save('planlock.db', 'This is no database. '.repeat(100));
    const keys = save('keys', randomBytes(32).toString('base64'));
    const flags = { 'data-dir': join(database, '..'), 'encryption-key-file': keys };

    expect(await refusal(flags)).toMatch(new RegExp(`^${database}: .*backup`));
  });

  it('names the line of a key file that holds no key, without echoing it', async () => {
    const file = save('keys', `${randomBytes(32).toString('base64')}\nhunter2\n`);

    const message = await refusal({ 'encryption-key-file': file });

    expect(message).toMatch(new RegExp(`^${file}:2: not a key.*openssl rand`));
    expect(message).not.toContain('hunter2');
  });

  it('says that another server has its data dir, and leaves that one alone', async () => {
    const marker = join(server.dataDir, 'work', 'in-use');
    mkdirSync(marker);

    const message = await refusal({ 'data-dir': server.dataDir });

    expect(message).toMatch(/^Another Planlock server is using .*its own --data-dir/);
    expect(existsSync(marker)).toBe(true);
  });

  it('says that its port is in use', async () => {
    const { port } = new URL(server.url);

    expect(await refusal({ port })).toMatch(new RegExp(`port ${port} \\(EADDRINUSE\\).*--port`));
  });

  it('says that no engine is installed', async () => {
    const message = await refusal({}, { PATH: await pathWith('git', 'bwrap') });

    expect(message).toBe('Neither `terraform` nor `tofu` is on PATH. Install one of them.');
  });

  it('says that bubblewrap is missing', async () => {
    const message = await refusal({}, { PATH: await pathWith('git', 'tofu') });

    expect(message).toMatch(/bwrap\) is not on PATH.*apt-get install bubblewrap.*--sandbox=none/);
  });

  it('says why bubblewrap does not work', async () => {
    const broken = save('bwrap', '#!/bin/sh\necho "bwrap: No permissions" >&2\nexit 1\n', 0o755);

    const message = await refusal({}, { PATH: [join(broken, '..'), tools.path].join(delimiter) });

    expect(message).toMatch(/No permissions.*user namespaces.*--sandbox=none/);
  });
});

describe('a running server', () => {
  it('is alive and ready, and not ready while its database fails', async () => {
    await request(server.url).get('/healthz').expect(200, { status: 'ok' });
    await request(server.url).get('/readyz').expect(200, { status: 'ok' });

    const database = new Sqlite(join(server.dataDir, 'planlock.db'));
    database.exec('ALTER TABLE installation RENAME TO mislaid');
    await request(server.url)
      .get('/readyz')
      .expect(503, /database/);
    await request(server.url).get('/healthz').expect(200);

    database.exec('ALTER TABLE mislaid RENAME TO installation').close();
    await request(server.url).get('/readyz').expect(200);
  });

  it('keeps its data dir and its key to itself', () => {
    expect(statSync(server.dataDir).mode & 0o777).toBe(0o700);
    expect(statSync(join(server.dataDir, 'encryption.key')).mode & 0o777).toBe(0o600);
  });

  it('starts again only with its own key, and never makes a new one in its place', async () => {
    expect(await server.stop()).toBe(0);
    const keyFile = join(server.dataDir, 'encryption.key');
    const moved = join(newDir(), 'keys');
    renameSync(keyFile, moved);
    const otherKey = `${randomBytes(32).toString('base64')}\n`;
    const wrong = save('keys', otherKey);

    const missing = await refusal({ 'data-dir': server.dataDir });
    const mismatch = await refusal({ 'data-dir': server.dataDir, 'encryption-key-file': wrong });

    expect(missing).toMatch(new RegExp(`^${keyFile}: .*does not exist\\. Restore it`));
    expect(existsSync(keyFile)).toBe(false);
    expect(mismatch).toMatch(new RegExp(`^${wrong}: .*Put that key back`));
    const rotated = save('keys', otherKey + readFileSync(moved, 'utf8'));
    await server.start({ flags: { 'encryption-key-file': rotated } });
    await request(server.url).get('/readyz').expect(200);
  });
});
