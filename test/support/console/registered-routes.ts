import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { loadServerSettings } from '#config/load-settings';
import { InProcessQueue } from '#queue/in-process-queue';
import { Server } from '#server/server';

/** Every route that Nest has registered with Express, such as `GET /healthz`. */
export async function listRegisteredRoutes(flags: Record<string, string>): Promise<string[]> {
  const dataDir = await mkdtemp(join(tmpdir(), 'planlock-routes-'));
  const { settings } = await loadServerSettings({ ...flags, 'data-dir': dataDir }, {});
  const runtime = {
    settings,
    version: '0.0.0',
    engines: [],
    logger: pino({ enabled: false }),
    now: Date.now,
  };
  const server = await Server.open(runtime, new InProcessQueue());
  try {
    const { stack } = server.app.getHttpAdapter().getInstance().router;
    return stack.flatMap(({ route }) =>
      Object.keys(route?.methods ?? {}).map((method) => `${method.toUpperCase()} ${route.path}`),
    );
  } finally {
    await server.stop();
    await rm(dataDir, { recursive: true, force: true });
  }
}
