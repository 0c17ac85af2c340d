import 'reflect-metadata';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { ServerSettings } from '#config/settings';
import { assertGitVersion } from '#git/version';
import { InProcessQueue } from '#queue/in-process-queue';
import type { RunQueue } from '#queue/run-queue';
import { Server } from '#server/server';
import { prepareWorker } from '#worker/worker';
import { requireEngines } from './installed-engines.js';
import { MANIFEST } from './manifest.js';
import type { Service } from './run-service.js';

/** The server and any embedded workers, joined by the gateway and the queue and nothing else. */
export async function startServer(settings: ServerSettings, logger: Logger): Promise<Service> {
  const { embeddedWorkers, execution, downloads } = settings;
  const [engines] = await Promise.all([
    embeddedWorkers ? requireEngines(settings) : [],
    assertGitVersion(),
  ]);
  const queue = await openQueue(settings.redisUrl, logger);
  // The server comes first, as it makes sure that nobody else uses the workspaces to be wiped.
  const runtime = { settings, version: MANIFEST.version, engines, logger, now: Date.now };
  const server = await Server.open(runtime, queue);
  try {
    const workDir = join(settings.storage.dataDir, 'work');
    const prepared = embeddedWorkers
      ? await prepareWorker({ execution, workDir, engines, downloads, env: process.env, logger })
      : null;
    const port = await server.start();
    const worker = await prepared?.start(server.gateway, queue);
    const address =
      settings.publicUrl ??
      `${settings.http.tls ? 'https' : 'http'}://${settings.host ?? 'localhost'}:${port}`;
    return {
      ready: { port, message: `Ready. Send webhooks to ${address}/events` },
      async stop() {
        server.announceStop();
        await worker?.stop();
        await server.stop();
        await queue.close();
      },
    };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

async function openQueue(redisUrl: string | null, logger: Logger): Promise<RunQueue> {
  if (redisUrl === null) return new InProcessQueue();
  const { openRedisQueue } = await import('./open-redis-queue.js');
  return openRedisQueue(redisUrl, logger);
}
