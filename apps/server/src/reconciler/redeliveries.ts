import { Injectable } from '@nestjs/common';
import { messageOf } from '#core/errors';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Repositories } from '../repositories/repositories.js';
import { Installation } from '../vault/installation.js';

export const REDELIVERY_INTERVAL_MS = 5 * 60_000;
const LOOK_BACK_MS = 6 * 60 * 60_000;

/** Polling cannot tell who pushed, or find a repository never heard from. Lost webhooks can. */
@Injectable()
export class Redeliveries {
  constructor(
    private readonly repositories: Repositories,
    private readonly installation: Installation,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async pass(signal: AbortSignal): Promise<void> {
    const { logger } = this.runtime;
    // What was sent before we were installed was meant for another server.
    const since = Math.max(this.installation.installedAt, this.runtime.now() - LOOK_BACK_MS);
    for (const { app, host } of this.repositories.forges) {
      try {
        const count = await app?.redeliverMissed(since, signal);
        if (count) logger.info({ count }, `Asked ${host} to send missed webhooks again`);
      } catch (error) {
        logger.warn(`Could not ask ${host} for missed webhooks: ${messageOf(error)}`);
      }
    }
  }
}
