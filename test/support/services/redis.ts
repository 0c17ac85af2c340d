import { randomUUID } from 'node:crypto';
import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Redis as Client } from 'ioredis';
import { program } from '../tools.js';
import { Daemon, reservePort, serviceDir } from './daemon.js';

export type Redis = Awaited<ReturnType<typeof startRedis>>;

export async function startRedis() {
  const file = await program('redis-server');
  const [dir, port, password] = [serviceDir('redis'), await reservePort(), randomUUID()];
  const [dump, snapshot] = [join(dir, 'dump.rdb'), join(dir, 'snapshot.rdb')];

  async function command(name: string, ...args: (string | number)[]): Promise<unknown> {
    const client = new Client({ host: '127.0.0.1', port, password, retryStrategy: null });
    client.on('error', () => {});
    try {
      return await client.call(name, ...args);
    } finally {
      client.disconnect();
    }
  }

  const daemon = new Daemon({
    file,
    args: ['--bind', '127.0.0.1', '--port', `${port}`, '--requirepass', password, '--save', ''],
    dir,
    signal: 'KILL',
    probe: () => command('PING'),
  });
  await daemon.start();

  return {
    url: `redis://:${password}@127.0.0.1:${port}`,
    command,
    flush: () => command('FLUSHALL'),
    async snapshot(): Promise<void> {
      await command('SAVE');
      copyFileSync(dump, snapshot);
    },
    /** Kills Redis, and starts it with what it held at the last `snapshot()`. */
    async restoreSnapshot(): Promise<void> {
      await daemon.crash();
      copyFileSync(snapshot, dump);
      await daemon.start();
    },
    /** Kills Redis. `start()` brings it back empty, on the same port. */
    async crash(): Promise<void> {
      await daemon.crash();
      rmSync(dump, { force: true });
    },
    start: () => daemon.start(),
    stop: () => daemon.stop(),
  };
}
