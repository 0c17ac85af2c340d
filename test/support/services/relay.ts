import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { reservePort } from './daemon.js';

/** The network between a client and a loopback port, which a test can break. */
export async function startRelay(targetPort: number) {
  const port = await reservePort();
  const sockets = new Set<Socket>();
  let isSilent = false;

  const server = createServer({ noDelay: true }, (client) => {
    const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    for (const [from, to] of [
      [client, target],
      [target, client],
    ] as const) {
      sockets.add(from);
      from.on('error', () => to.destroy()).on('close', () => sockets.delete(from));
      if (!isSilent) from.pipe(to);
    }
  });

  async function cutOff(): Promise<void> {
    isSilent = false;
    for (const socket of sockets) socket.destroy();
    if (server.listening) await once(server.close(), 'close');
  }

  async function reconnect(): Promise<void> {
    if (isSilent) await cutOff();
    if (!server.listening) await once(server.listen(port, '127.0.0.1'), 'listening');
  }

  await reconnect();
  return {
    port,
    /** Drops the open connections and refuses new ones. */
    cutOff,
    /** Keeps and accepts connections, but passes nothing on. */
    blackHole(): void {
      isSilent = true;
      for (const socket of sockets) socket.unpipe();
    },
    reconnect,
  };
}
