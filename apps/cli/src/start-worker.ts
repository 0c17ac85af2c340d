import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { WorkerSettings } from '#config/settings';
import { PROTOCOL_VERSION, type WorkerFacts } from '#core/worker-protocol';
import { assertGitVersion } from '#git/version';
import { lockDataDir } from '#server/database/data-dir-lock';
import { serveHealth } from '#worker/remote/health-server';
import { HttpGateway } from '#worker/remote/http-gateway';
import { Presence } from '#worker/remote/presence';
import { ServerClient } from '#worker/remote/server-client';
import { prepareWorker } from '#worker/worker';
import { requireWorkerEngines } from './installed-engines.js';
import { MANIFEST } from './manifest.js';
import { openRedisQueue } from './open-redis-queue.js';
import type { Service } from './run-service.js';

/** A worker of one role, which knows only the queue and the servers' address. */
export async function startWorker(settings: WorkerSettings, logger: Logger): Promise<Service> {
  const { role, execution, dataDir, host, healthPort } = settings;
  const [engines] = await Promise.all([
    requireWorkerEngines(settings.downloads),
    assertGitVersion(),
  ]);
  const lock = await lockDataDir(dataDir);
  const workDir = join(dataDir, 'work');
  const prepared = await prepareWorker({
    execution,
    workDir,
    engines,
    downloads: settings.downloads,
    env: process.env,
    logger,
    phases: [role],
  });
  const facts: WorkerFacts = {
    protocol: PROTOCOL_VERSION,
    id: randomUUID(),
    role,
    hostname: hostname(),
    version: MANIFEST.version,
    engines: engines.map(({ name, version }) => ({ name, version })),
    poolSize: execution.poolSize,
    sandbox: execution.sandbox,
    passEnv: execution.passEnv,
  };
  const client = new ServerClient(settings.serverUrl, settings.token);
  const presence = new Presence(client, facts, logger);
  const queue = await openRedisQueue(settings.redisUrl, logger);

  let isStopping = false;
  const checkReady = async () => {
    const fault = isStopping ? 'The worker is stopping.' : presence.fault;
    if (fault !== null) throw new Error(fault);
    await queue.check();
  };
  const health =
    healthPort === null ? null : await serveHealth({ host, port: healthPort }, checkReady);
  await presence.start();
  const worker = await prepared.start(new HttpGateway(client, facts), queue);
  return {
    ready: { port: health?.port, message: `Ready to ${role} for ${settings.serverUrl}` },
    async stop() {
      isStopping = true;
      await worker.stop();
      await Promise.all([presence.stop(), queue.close()]);
      health?.close();
      lock.release();
    },
  };
}
