import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** Gives each connection to the next server that takes it, as a Kubernetes Service does. */
export async function startBalancer(port: number, portsOfServers: () => number[]) {
  const sockets = new Set<Socket>();
  const keep = (socket: Socket) => {
    sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  };
  let turn = 0;

  async function forward(client: Socket): Promise<void> {
    const ports = portsOfServers();
    const first = turn++;
    for (const offset of ports.keys()) {
      const upstream = keep(connect(ports[(first + offset) % ports.length], '127.0.0.1'));
      if (!(await once(upstream, 'connect').catch(() => null))) continue;
      client.pipe(upstream).pipe(client);
      client.on('close', () => upstream.destroy());
      upstream.on('error', () => client.destroy());
      return;
    }
    client.destroy();
  }

  const server = createServer({ noDelay: true }, (client) => void forward(keep(client)));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop(): Promise<void> {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
