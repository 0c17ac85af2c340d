import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { UnavailableError } from '#core/errors';
import { createOrigin, GIT_ENV, gitIn } from '../../../test/support/git-origin.js';
import { listenForTest } from '../../../test/support/loopback.js';
import { CommitMissingError, Mirror } from './mirror.js';

const TOKEN = randomBytes(20).toString('hex');
const CREDENTIAL = Buffer.from(`bot:${TOKEN}`).toString('base64');
const REAL_GIT = execFileSync('sh', ['-c', 'command -v git']).toString().trim();
const authorization = `Basic ${CREDENTIAL}`;

beforeEach(() => {
  for (const name of Object.keys(process.env)) {
    if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  }
});

afterEach(() => {
  vi.unstubAllEnvs();
});

/** Git's smart HTTP protocol, behind a password. */
async function hostedOrigin() {
  const origin = createOrigin();
  const sent = { requests: 0, trips: 0, bytes: 0 };
  const hooks = { send: (response, body) => response.end(body) };
  async function answer(request, response) {
    sent.requests++;
    if (request.headers.authorization !== authorization) return response.writeHead(401).end();
    const isGreeting = request.method === 'GET';
    if (isGreeting) sent.trips++;
    const { stdout } = spawnSync(
      'git',
      ['upload-pack', '--stateless-rpc', ...(isGreeting ? ['--advertise-refs'] : []), origin.dir],
      { input: await buffer(request), env: { ...GIT_ENV, GIT_PROTOCOL: 'version=2' } },
    );
    const kind = isGreeting ? 'advertisement' : 'result';
    response.setHeader('content-type', `application/x-git-upload-pack-${kind}`);
    sent.bytes += stdout.length;
    return hooks.send(response, stdout);
  }
  const serve = (request, response) => void answer(request, response);
  const url = `http://${await listenForTest(createServer(serve))}/infra.git`;
  const dir = join(origin.root, 'mirrors', 'infra.git');
  return { origin, sent, hooks, serve, dir, remote: { url, authorization } };
}

async function failureFrom(handler, options = {}) {
  const url = `http://${await listenForTest(createServer(handler))}/infra.git`;
  const mirror = new Mirror(join(createOrigin().root, 'mirror.git'), options);
  return mirror.fetch({ url, authorization }, ['a'.repeat(40)]).catch((error) => error);
}

function expectNoSecret(text) {
  expect(text).not.toContain(TOKEN);
  expect(text).not.toContain(CREDENTIAL);
}

it('downloads only what is new, and asks nothing for commits that it has', async () => {
  const { origin, sent, dir, remote } = await hostedOrigin();
  const first = origin.commit({ 'big.bin': randomBytes(200_000) });
  const second = origin.commit({ a: '1' });
  await new Mirror(dir).fetch(remote, [second]);
  Object.assign(sent, { requests: 0, bytes: 0 });

  await new Mirror(dir).fetch(remote, [first, second]);
  expect(sent.requests).toBe(0);

  await new Mirror(dir).fetch(remote, [origin.commit({ a: '2' })]);
  expect(sent.bytes).toBeGreaterThan(0);
  expect(sent.bytes).toBeLessThan(10_000);
});

it('serves overlapping fetches into a mirror that does not exist yet', async () => {
  const { origin, dir, remote } = await hostedOrigin();
  const base = origin.commit({ a: '0' });
  const heads = ['1', '2', '3'].map((a) => origin.commit({ a }, base));
  const mirrors = [new Mirror(dir), new Mirror(dir)];

  await Promise.all(mirrors.flatMap((one) => heads.map((head) => one.fetch(remote, [base, head]))));

  for (const head of heads) expect(await mirrors[0].mergeBase(base, head)).toBe(base);
  expect(fs.readdirSync(join(dir, '..'))).toEqual(['infra.git']);
});

/** Asks for `first`, and for the others while the remote is answering. */
async function fetchBehind({ hooks, dir, remote }, first, others) {
  const mirror = new Mirror(dir);
  const held = [];
  const { send } = hooks;
  hooks.send = (...answer) => held.push(answer);
  const fetches = [mirror.fetch(remote, [first])];
  await vi.waitFor(() => expect(held).toHaveLength(1), { timeout: 60_000 });
  hooks.send = send;
  fetches.push(...others.map((sha) => mirror.fetch(remote, [sha])));
  send(...held[0]);
  return { mirror, ends: await Promise.allSettled(fetches) };
}

it('makes one trip for all the fetches that were waiting', async () => {
  const hosted = await hostedOrigin();
  const base = hosted.origin.commit({ a: '0' });
  const heads = ['1', '2', '3', '4'].map((a) => hosted.origin.commit({ a }, base));

  const { mirror } = await fetchBehind(hosted, base, heads);

  expect(hosted.sent.trips).toBe(2);
  expect(await mirror.has(heads)).toBe(true);
});

it('fails only the waiting fetch whose commit the remote lacks', async () => {
  const hosted = await hostedOrigin();
  const base = hosted.origin.commit({ a: '0' });
  const [one, two] = ['1', '2'].map((a) => hosted.origin.commit({ a }, base));
  const unknown = 'a'.repeat(40);

  const { mirror, ends } = await fetchBehind(hosted, base, [one, unknown, two]);

  expect(ends.map(({ reason }) => reason?.shas ?? reason ?? [])).toEqual([[], [], [unknown], []]);
  expect(await mirror.has([one, two])).toBe(true);
});

it('names the commit that the remote lacks, and takes no other object for one', async () => {
  const { origin, dir, remote } = await hostedOrigin();
  const sha = origin.commit({ a: '1' });
  const [unknown, tree] = ['a'.repeat(40), origin.git('rev-parse', 'HEAD^{tree}')];

  const error = await new Mirror(dir).fetch(remote, [sha, unknown]).catch((e) => e);

  expect(error).toBeInstanceOf(CommitMissingError);
  expect(error.shas).toEqual([unknown]);
  await expect(new Mirror(dir).fetch(remote, [sha, tree])).rejects.toThrow(CommitMissingError);
});

it('recovers from a fetch that was killed after the commit and before its files', async () => {
  const { origin, hooks, dir, remote } = await hostedOrigin();
  const sha = origin.commit({ 'big.bin': randomBytes(600_000) });
  // Lets git start in a process group of its own, whose id is known.
  const pidFile = join(origin.root, 'pid');
  const wrapper = `#!/bin/sh
[ "$1" = fetch ] || exec "${REAL_GIT}" "$@"
exec "${process.execPath}" -e '
  const git = child_process.spawn("${REAL_GIT}", process.argv.slice(1), { detached: true, stdio: "inherit" });
  fs.writeFileSync("${pidFile}", String(git.pid));
  git.on("exit", () => process.kill(process.pid, "SIGKILL"));' "$@"`;
  fs.writeFileSync(join(origin.root, 'git'), wrapper, { mode: 0o755 });
  vi.stubEnv('PATH', `${origin.root}:${process.env.PATH}`);
  hooks.send = (response, body) =>
    body.length > 500_000 ? response.write(body.subarray(0, 300_000)) : response.end(body);

  const fetching = new Mirror(dir).fetch(remote, [sha]).catch((error) => error);
  await vi.waitFor(() => gitIn(dir, ['cat-file', '-e', sha]), { timeout: 60_000 });
  process.kill(-Number(fs.readFileSync(pidFile, 'utf8')), 'SIGKILL');
  expect(await fetching).toBeInstanceOf(UnavailableError);

  vi.stubEnv('PATH', GIT_ENV.PATH);
  hooks.send = (response, body) => response.end(body);
  const mirror = new Mirror(dir);
  await mirror.fetch(remote, [sha]);
  expect((await (await mirror.tree(sha)).read(['big.bin'])).get('big.bin')).toHaveLength(600_000);
});

it('keeps the token out of arguments, files and debug output', async () => {
  const { origin, dir, remote } = await hostedOrigin();
  const sha = origin.commit({ a: '1' });
  const calls = join(origin.root, 'calls');
  const wrapper = `#!/bin/sh\necho "$@" >> "${calls}"\nexec "${REAL_GIT}" "$@"`;
  fs.writeFileSync(join(origin.root, 'git'), wrapper, { mode: 0o755 });
  vi.stubEnv('PATH', `${origin.root}:${process.env.PATH}`);
  vi.stubEnv('GIT_TRACE_CURL', join(origin.root, 'trace'));
  const debug = debugModuleOfSimpleGit();
  let printed = '';
  const write = vi.spyOn(process.stderr, 'write').mockImplementation((text) => !!(printed += text));

  debug.enable('simple-git*');
  try {
    await new Mirror(dir).fetch(remote, [sha]);
  } finally {
    debug.disable();
    write.mockRestore();
  }

  expect(printed).toContain('GIT_CONFIG_COUNT');
  expect(fs.readFileSync(calls, 'utf8')).toContain(remote.url);
  expect(fs.existsSync(join(origin.root, 'trace'))).toBe(false);
  expectNoSecret(printed);
  for (const name of fs.readdirSync(origin.root, { recursive: true })) {
    const file = join(origin.root, name);
    if (fs.statSync(file).isFile()) expectNoSecret(fs.readFileSync(file, 'latin1'));
  }
});

function debugModuleOfSimpleGit() {
  return createRequire(createRequire(import.meta.url).resolve('simple-git'))('debug');
}

it.each([
  [401, 'Check that the token can read the repository'],
  [403, 'Check that the token can read the repository'],
  [404, 'Check that the token can read the repository'],
  [502, 'error: 502'],
])('reports HTTP %i without the token that the remote echoes', async (status, words) => {
  const error = await failureFrom((request, response) => {
    response.writeHead(status, { 'content-type': 'text/plain' });
    response.end(`${request.headers.authorization} ${TOKEN}`);
  });

  expect(error).toBeInstanceOf(UnavailableError);
  expect(error.message).toContain(words);
  expectNoSecret(inspect(error, { depth: null, showHidden: true }));
});

it("masks the token in an error of git's protocol", async () => {
  const error = await failureFrom((_request, response) => {
    const line = `ERR bad ${TOKEN} in ${CREDENTIAL}`;
    response.setHeader('content-type', 'application/x-git-upload-pack-advertisement');
    response.end((line.length + 4).toString(16).padStart(4, '0') + line);
  });

  expect(error.message).toContain('bad *** in ***');
});

it('follows no redirect', async () => {
  const elsewhere = await hostedOrigin();

  const error = await failureFrom((_request, response) => {
    const location = `${elsewhere.remote.url}/info/refs?service=git-upload-pack`;
    response.writeHead(302, { location }).end();
  });

  expect(error).toBeInstanceOf(UnavailableError);
  expect(elsewhere.sent.requests).toBe(0);
});

it('gives up on a remote that stalls', async () => {
  const error = await failureFrom(() => {}, { stallSeconds: 1 });

  expect(error).toBeInstanceOf(UnavailableError);
  expect(error.message).toContain('too slow');
});

it("goes through the process's proxy", async () => {
  const { origin, sent, dir, remote } = await hostedOrigin();
  const target = await hostedOrigin();
  vi.stubEnv('http_proxy', new URL(remote.url).origin);

  await new Mirror(dir).fetch(target.remote, [origin.commit({ a: '1' })]);

  expect(sent.requests).toBeGreaterThan(0);
  expect(target.sent.requests).toBe(0);
});

it.each(['GIT_SSL_CAINFO', 'SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS'])(
  'trusts a private authority only once %s names it',
  async (variable) => {
    const { origin, serve, dir } = await hostedOrigin();
    const [key, cert] = [join(origin.root, 'key.pem'), join(origin.root, 'cert.pem')];
    const make = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -days 1 -addext'.split(' ');
    execFileSync(
      'openssl',
      [...make, 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert],
      {
        stdio: 'pipe',
      },
    );
    const tls = { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
    const url = `https://${await listenForTest(createTlsServer(tls, serve))}/infra.git`;
    const sha = origin.commit({ a: '1' });
    const fetch = () => new Mirror(dir).fetch({ url, authorization }, [sha]);
    vi.stubEnv('GIT_SSL_CAINFO', undefined);
    vi.stubEnv('NODE_EXTRA_CA_CERTS', undefined);

    await expect(fetch()).rejects.toThrow(/certificate/);
    vi.stubEnv(variable, cert);
    await expect(fetch()).resolves.toBeUndefined();
  },
);
