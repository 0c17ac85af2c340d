import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** Records what is posted to it on loopback. `answer` may also leave a request hanging. */
export async function startReceiver(answer) {
  const received: any[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const seen = { path: request.url, headers: request.headers, body };
      received.push(seen);
      answer(seen, response);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    at: (path: string) => received.filter((seen) => seen.path === path),
    close: () => server.close().closeAllConnections(),
  };
}
