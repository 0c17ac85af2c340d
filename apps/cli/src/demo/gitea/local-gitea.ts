import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { open, readFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { messageOf, UserError } from '#core/errors';
import { renderAppIni } from './app-ini.js';
import { GiteaAdmin } from './gitea-admin.js';
import { type GiteaHome, prepareHome } from './gitea-home.js';

const START_TIMEOUT_MS = 120_000;

export interface LocalGiteaOptions {
  binary: string;
  /** New or empty. Under root, other users must be able to pass through its parents. */
  dir: string;
  /** A free one if left out. */
  port?: number;
  /** The most items that the API gives at once. */
  pageSize?: number;
}

export interface LocalGitea {
  baseUrl: string;
  pid: number | undefined;
  admin: GiteaAdmin;
  isRunning(): boolean;
  /** Ends the process and leaves `dir` to the caller. */
  stop(): Promise<void>;
}

export async function startLocalGitea(options: LocalGiteaOptions): Promise<LocalGitea> {
  const dir = resolve(options.dir);
  const port = await checkPort(options.port ?? 0);
  const baseUrl = `http://127.0.0.1:${port}`;
  const home = await prepareHome(options.binary, dir, renderAppIni(port, options.pageSize ?? 50));
  const logFile = join(dir, 'gitea.log');
  const web = await spawnWeb(home, logFile);
  try {
    await waitUntilHealthy(baseUrl, web.isRunning);
    return { ...web, baseUrl, admin: await createAdmin(home, baseUrl) };
  } catch (error) {
    await web.stop();
    const log = await readFile(logFile, 'utf8');
    throw new UserError(`Gitea did not start: ${messageOf(error)}\n${log.slice(-2000)}`);
  }
}

/** Returns the port if it is free; zero asks for any. */
export async function checkPort(port: number): Promise<number> {
  const probe = createServer().listen(port, '127.0.0.1');
  await once(probe, 'listening').catch((error: unknown) => {
    throw new UserError(`Gitea cannot use port ${port}: ${messageOf(error)}. Choose another.`);
  });
  const address = probe.address();
  await once(probe.close(), 'close');
  return typeof address === 'object' && address ? address.port : port;
}

async function spawnWeb(home: GiteaHome, logFile: string) {
  const log = await open(logFile, 'w');
  const child = spawn(home.program, [...home.args, 'web'], {
    ...home.options,
    stdio: ['ignore', log.fd, log.fd],
  });
  const closed = new Promise((done) => child.once('close', done));
  await once(child, 'spawn')
    .catch((error: unknown) => {
      throw new UserError(`Cannot run ${home.program}: ${messageOf(error)}. Install Gitea.`);
    })
    .finally(() => log.close());

  // Its data is thrown away, so a graceful shutdown would only cost time.
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  return {
    pid: child.pid,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    stop: async () => {
      process.off('exit', kill);
      kill();
      await closed;
    },
  };
}

async function waitUntilHealthy(baseUrl: string, isRunning: () => boolean): Promise<void> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (Date.now() < deadline) {
    if (!isRunning()) throw new Error('it exited');
    const signal = AbortSignal.timeout(5000);
    const reply = await fetch(`${baseUrl}/api/healthz`, { signal }).catch(() => null);
    await reply?.body?.cancel();
    if (reply?.ok) return;
    await sleep(50);
  }
  throw new Error(`it gave no answer within ${START_TIMEOUT_MS / 1000} seconds`);
}

async function createAdmin(home: GiteaHome, baseUrl: string): Promise<GiteaAdmin> {
  const name = `admin-${randomBytes(3).toString('hex')}`;
  const args = [
    ...home.args,
    ...'admin user create --admin --random-password --access-token'.split(' '),
    '--must-change-password=false',
    `--username=${name}`,
    `--email=${name}@example.test`,
  ];
  const { stdout } = await promisify(execFile)(home.program, args, home.options);
  const token = /\b[0-9a-f]{40}\b/.exec(stdout)?.[0];
  if (!token) throw new Error('it printed no access token for its administrator');
  return new GiteaAdmin(baseUrl, token);
}
