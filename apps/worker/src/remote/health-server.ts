import { once } from 'node:events';
import { createServer } from 'node:http';
import { codeOf, messageOf, UserError } from '#core/errors';

export interface HealthServer {
  port: number;
  close(): void;
}

/** Answers `/healthz`, and `/readyz` by whether `check` throws. */
export async function serveHealth(
  { host, port }: { host: string | null; port: number },
  check: () => Promise<void>,
): Promise<HealthServer> {
  const server = createServer((request, response) => {
    const answer = (status: number, error?: string) =>
      response
        .writeHead(status, { 'Content-Type': 'application/json' })
        .end(JSON.stringify({ status: error === undefined ? 'ok' : 'error', error }));
    if (request.url === '/healthz') answer(200);
    else if (request.url !== '/readyz') answer(404, 'A worker has /healthz and /readyz.');
    else {
      check().then(
        () => answer(200),
        (error: unknown) => answer(503, messageOf(error)),
      );
    }
  });
  await once(server.listen({ port, host: host ?? undefined }), 'listening').catch(
    (error: unknown) => {
      throw new UserError(
        `Cannot listen on ${host ?? 'all interfaces'}, port ${port} (${codeOf(error)}). Choose another --health-port or --host.`,
      );
    },
  );
  const address = server.address();
  return {
    port: typeof address === 'object' && address ? address.port : port,
    close: () => server.close().closeAllConnections(),
  };
}
