import { Injectable, type OnModuleInit } from '@nestjs/common';
import { forgeOf } from '#config/forge-host';
import type { Destination } from '#config/http-settings';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import type { ApplyNews, NewsDelivery } from '../outbox/news.js';
import { Outbox } from '../outbox/outbox.js';
import { Repositories } from '../repositories/repositories.js';
import { receiverIdOf, retryDelayMs, standardHeaders, type Failure } from './delivery-rules.js';
import { driftPayload, driftSlackMessage } from './drift-payloads.js';
import { httpPayload, slackMessage } from './payloads.js';
import { postJson, postToSlack } from './post.js';
import { unappliedPayload, unappliedSlackMessage } from './unapplied-payloads.js';

/** The outbox never gives a message up, so this counts its own attempts. */
@Injectable()
export class NewsSender implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly outbox: Outbox,
    private readonly repositories: Repositories,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle('news.send', (delivery) => this.deliver(delivery));
    this.dispatcher.handle('news.send-later', (delivery) =>
      this.database.transaction((tx) => this.outbox.sendNews(tx, delivery)),
    );
  }

  private async deliver(delivery: NewsDelivery): Promise<void> {
    const { logger, settings } = this.runtime;
    const entry = settings.http.outgoingWebhooks.find(
      ({ event, to }) => event === delivery.news.event && receiverIdOf(to) === delivery.receiver,
    );
    // Another server, whose settings are newer, may know it.
    const failure = entry
      ? await this.attempt(entry.to, delivery)
      : { reason: 'it is not in `webhooks`' };
    if (!failure) return;

    const failures = delivery.failures + 1;
    const delayMs = retryDelayMs(failure, failures);
    const receiver = entry?.to.kind === 'http' ? new URL(entry.to.url).host : entry?.to.channel;
    const facts = { webhookId: delivery.id, receiver, attempts: failures };
    if (delayMs === null) {
      logger.error(facts, `Gave up a webhook: ${failure.reason}.`);
      return;
    }
    logger.warn({ ...facts, retryInMs: delayMs }, `A webhook has to wait: ${failure.reason}.`);
    await this.database.transaction((tx) =>
      this.outbox.sendNewsLater(tx, { ...delivery, failures }, delayMs),
    );
  }

  private async attempt(to: Destination, { id, news }: NewsDelivery): Promise<Failure | null> {
    if (news.event === 'drift') {
      return to.kind === 'slack'
        ? postToSlack(to, driftSlackMessage(news, to.channel))
        : this.post(to, id, driftPayload(news));
    }
    if (news.event === 'unapplied') {
      return to.kind === 'slack'
        ? postToSlack(to, unappliedSlackMessage(news, to.channel))
        : this.post(to, id, unappliedPayload(news));
    }
    const description = await this.descriptionOf(news);
    if (to.kind === 'slack') return postToSlack(to, slackMessage(news, to.channel, description));
    const forge = forgeOf(this.runtime.settings.forges, news.repoId);
    if (!forge) return { reason: `the forge of ${news.repoId} is not configured` };
    return this.post(to, id, httpPayload(news, forge, description));
  }

  private post(to: Extract<Destination, { kind: 'http' }>, id: string, payload: object) {
    const body = JSON.stringify(payload);
    const signed = standardHeaders({ id, body, nowMs: this.runtime.now() }, to.signingKeys);
    return postJson(to.url, [...to.headers, ...signed], body);
  }

  /** The news matters more than the pull's description, so it does not wait for the forge. */
  private async descriptionOf({ repoId, pull: { number } }: ApplyNews): Promise<string> {
    const repository = this.repositories.find(repoId);
    const pull = await repository?.forge
      .getPull({ repo: repository.name, number })
      .catch(() => null);
    return pull?.description ?? '';
  }
}
