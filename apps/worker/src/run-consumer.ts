import { setMaxListeners } from 'node:events';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { messageOf } from '#core/errors';
import type { Phase } from '#core/workflow';
import { RunQueue, type Consumer } from '#queue/run-queue';
import { RunExecutor } from './run-executor.js';
import { RunHost } from './run-host.js';
import { StartPacer } from './start-pacer.js';

/** Takes runs from the queue. Each phase has a pool of its own, so plans never starve applies. */
@Injectable()
export class RunConsumer implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly shutdown = new AbortController();
  private readonly pacer = new StartPacer();
  private consumers: Consumer[] = [];

  constructor(
    private readonly host: RunHost,
    private readonly queue: RunQueue,
    private readonly executor: RunExecutor,
  ) {}

  onApplicationBootstrap(): void {
    setMaxListeners(0, this.shutdown.signal);
    this.consumers = this.host.phases.map((phase) =>
      this.queue.consume(phase, this.host.settings.poolSize, (runId) => this.handle(runId, phase)),
    );
  }

  async onModuleDestroy(): Promise<void> {
    const stopped = this.consumers.map((consumer) => consumer.stop());
    this.shutdown.abort();
    await Promise.all(stopped);
  }

  private async handle(runId: string, phase: Phase): Promise<void> {
    try {
      const execute = (stepAside?: () => void) =>
        this.executor.execute(runId, phase, this.shutdown.signal, stepAside);
      await (phase === 'plan' ? this.pacer.run(execute) : execute());
    } catch (error) {
      this.host.logger.error(
        { runId, phase, error: messageOf(error) },
        'A run was left unreported',
      );
    }
  }
}
