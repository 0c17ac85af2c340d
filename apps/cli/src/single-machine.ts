import { join } from 'node:path';
import type { Logger } from 'pino';
import type { ServerSettings } from '#config/settings';
import { UserError } from '#core/errors';
import { findEngines, type InstalledEngine } from '#engine/find-engines';
import { assertGitVersion } from '#git/version';
import { InProcessQueue } from '#queue/in-process-queue';
import { Server } from '#server/server';
import { prepareWorker } from '#worker/worker';

export interface SingleMachine {
  port: number;
  /** Waits for running applies. */
  stop(): Promise<void>;
}

/** The server and its embedded workers, joined by the gateway and the queue and nothing else. */
export async function startSingleMachine(options: {
  settings: ServerSettings;
  logger: Logger;
  env: NodeJS.ProcessEnv;
}): Promise<SingleMachine> {
  const { settings, logger, env } = options;
  const [engines] = await Promise.all([findEngines(env['PATH'] ?? ''), assertGitVersion()]);
  assertDefaultEngine(engines, settings);

  const queue = new InProcessQueue();
  // The server comes first, as it makes sure that nobody else uses the workspaces to be wiped.
  const server = await Server.open({ settings, engines, logger, now: Date.now }, queue);
  try {
    const workDir = join(settings.storage.dataDir, 'work');
    const prepared = await prepareWorker({
      execution: settings.execution,
      workDir,
      engines,
      env,
      logger,
    });
    const port = await server.start();
    const worker = await prepared.start(server.gateway, queue);
    return {
      port,
      async stop() {
        await worker.stop();
        await server.stop();
      },
    };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

function assertDefaultEngine(engines: InstalledEngine[], { defaultEngine }: ServerSettings): void {
  if (engines.length === 0) {
    throw new UserError('Neither `terraform` nor `tofu` is on PATH. Install one of them.');
  }
  if (defaultEngine && !engines.some(({ name }) => name === defaultEngine)) {
    throw new UserError(
      `\`--default-tf-distribution\` is ${defaultEngine}, which is not on PATH. Install it, or leave the flag out.`,
    );
  }
}
