import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import type { Logger } from 'pino';
import type { DownloadSettings } from '#config/engine-settings';
import type { ExecutionSettings } from '#config/settings';
import type { RunGateway } from '#core/run-gateway';
import type { Phase } from '#core/workflow';
import type { InstalledEngine } from '#engine/find-engines';
import type { RunQueue } from '#queue/run-queue';
import { openSandbox } from '#sandbox/open-sandbox';
import { RunHost } from './run-host.js';
import { openStores } from './sources/stores.js';
import { WorkerModule } from './worker.module.js';
import { Workspaces } from './workspace/workspaces.js';

/** A plan has nothing to lose. An apply may have to wait for a provider, then save its state. */
const GRACE_MS: Record<Phase, number> = { plan: 10_000, apply: 300_000 };

export interface WorkerOptions {
  execution: ExecutionSettings;
  /** This worker's alone: it is emptied at start. */
  workDir: string;
  engines: InstalledEngine[];
  /** Without it the worker downloads nothing. */
  downloads?: DownloadSettings;
  env: NodeJS.ProcessEnv;
  logger: Logger;
  /** Both, if left out. */
  phases?: Phase[];
  /** How long an interrupted step may take to end, before it is killed. */
  graceMs?: Record<Phase, number>;
}

export interface RunningWorker {
  /** Takes no new work, gives plan runs back, and waits until applies are finished and reported. */
  stop(): Promise<void>;
}

export interface PreparedWorker {
  start(gateway: RunGateway, queue: RunQueue): Promise<RunningWorker>;
}

/** Does all that can fail for a reason of set-up, so that it can come before a server listens. */
export async function prepareWorker(options: WorkerOptions): Promise<PreparedWorker> {
  const {
    execution,
    engines,
    env,
    logger,
    graceMs = GRACE_MS,
    phases = ['plan', 'apply'],
  } = options;
  const workspaces = await Workspaces.emptied(options.workDir);
  const stores = await openStores(options.downloads, execution.providerMirror);
  const sandbox = await openSandbox({
    kind: execution.sandbox,
    mounts: execution.sandboxMounts,
    providerMirror: stores.providers?.mirror ?? execution.providerMirror,
    hiddenPaths: [...execution.hiddenPaths, workspaces.dir],
    searchPath: env['PATH'] ?? '',
    scratchDir: workspaces.dir,
  });
  const host = new RunHost(
    phases,
    execution,
    engines,
    env,
    sandbox,
    workspaces,
    graceMs,
    logger,
    stores,
  );
  return {
    async start(gateway, queue) {
      const app = await NestFactory.createApplicationContext(
        WorkerModule.using(host, gateway, queue),
        { logger: false, abortOnError: false },
      );
      return { stop: () => app.close() };
    },
  };
}
