import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chownSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { isOpenToOthers } from '#cli/demo/tools/host';
import { program } from '../tools.js';
import { Daemon, reservePort, serviceDir } from './daemon.js';

const NOBODY = 65534;
const USER = 'planlock';

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

export async function startPostgres() {
  const file = await program('postgres');
  const [dir, port, password] = [serviceDir('postgres'), await reservePort(), randomUUID()];
  const options = await createCluster(file, dir, password).catch((error) => {
    rmSync(dir, { recursive: true });
    throw error;
  });
  const urlOf = (database: string) =>
    `postgres://${USER}:${password}@127.0.0.1:${port}/${database}`;
  const settings = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    shared_buffers: '32MB',
    max_connections: 200,
    // A commit still reaches the system before it is answered, so only a power cut would lose it.
    fsync: 'off',
  };
  const daemon = new Daemon({
    file,
    args: ['-D', 'data', ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)],
    dir,
    options,
    signal: 'QUIT',
    probe: () => query(urlOf('postgres'), 'SELECT 1'),
  });
  await daemon.start();

  let databases = 0;
  return {
    /** The URL of an empty database. */
    async newDatabase(): Promise<string> {
      const name = `test_${++databases}`;
      await query(urlOf('postgres'), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    /** An immediate shutdown, which drops all connections, and then crash recovery. */
    async restart(): Promise<void> {
      await daemon.crash();
      await daemon.start();
    },
    crash: () => daemon.crash(),
    start: () => daemon.start(),
    stop: () => daemon.stop(),
  };
}

/** Gives the user to run it as: PostgreSQL refuses root. */
async function createCluster(postgres: string, dir: string, password: string) {
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  writeFileSync(join(dir, 'password'), password);
  if (user.uid) {
    if (![postgres, dirname(dir)].every(isOpenToOthers)) {
      throw new Error(
        `PostgreSQL refuses to run as root, and no other user can reach ${postgres} and ${dir}. Set PLANLOCK_TOOLS_DIR and TMPDIR to directories that everyone can read.`,
      );
    }
    for (const path of [dir, join(dir, 'password')]) chownSync(path, NOBODY, NOBODY);
  }
  const args = ['--pgdata=data', `--username=${USER}`, '--pwfile=password', '--auth=scram-sha-256'];
  args.push('--no-sync', '--no-locale', '--encoding=UTF8');
  // Without TZ, initdb reads every time zone to find the machine's.
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  await promisify(execFile)(join(dirname(postgres), 'initdb'), args, { cwd: dir, env, ...user });
  return user;
}

export async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}
