import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Notice } from '#core/notice';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Dispatcher } from './dispatcher.js';
import { TOPICS, type Messages, type Topic } from './messages.js';
import { OutboxMessage } from './outbox-message.entity.js';

/**
 * Messages that commit together with the change that causes them. All that concerns one pull shares
 * a lane, so a plan is fully published before the comment that answers it is looked at.
 */
@Injectable()
export class Outbox {
  constructor(
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  sync(tx: Transaction, pull: PullAddress): Promise<void> {
    return this.add(tx, 'pull.sync', proposalIdOf(pull), addressOf(pull));
  }

  syncLater(tx: Transaction, pull: PullAddress, delayMs: number): Promise<void> {
    return this.add(tx, 'pull.sync-later', `later:${proposalIdOf(pull)}`, addressOf(pull), delayMs);
  }

  refreshStatuses(tx: Transaction, pull: PullAddress): Promise<void> {
    return this.add(tx, 'statuses.refresh', proposalIdOf(pull), addressOf(pull));
  }

  refreshStatusesLater(tx: Transaction, pull: PullAddress, delayMs: number): Promise<void> {
    const lane = `statuses:${proposalIdOf(pull)}`;
    return this.add(tx, 'statuses.refresh-later', lane, addressOf(pull), delayMs);
  }

  leaveStatuses(tx: Transaction, left: Messages['statuses.leave']): Promise<void> {
    return this.add(tx, 'statuses.leave', proposalIdOf(left), left);
  }

  notify(tx: Transaction, pull: PullAddress, notice: Notice): Promise<void> {
    return this.add(tx, 'notice.post', proposalIdOf(pull), { ...addressOf(pull), notice });
  }

  reportBatch(tx: Transaction, proposalId: string, batchId: string): Promise<void> {
    return this.add(tx, 'batch.report', proposalId, { batchId });
  }

  /** In a lane of its own, like folding: neither may hold up a result. */
  react(tx: Transaction, pull: PullAddress, commentId: number): Promise<void> {
    const lane = `trim:${proposalIdOf(pull)}`;
    return this.add(tx, 'comment.react', lane, { ...addressOf(pull), commentId });
  }

  foldComments(tx: Transaction, pull: PullAddress): Promise<void> {
    return this.add(tx, 'comments.fold', `trim:${proposalIdOf(pull)}`, addressOf(pull));
  }

  /** The first try follows the pull's statuses, which the forge may require. */
  merge(tx: Transaction, merge: Messages['pull.merge'], delayMs = 0): Promise<void> {
    const lane = `${delayMs > 0 ? 'merge:' : ''}${proposalIdOf(merge)}`;
    return this.add(tx, 'pull.merge', lane, merge, delayMs);
  }

  checkQueue(tx: Transaction, queue: Messages['queue.check']): Promise<void> {
    return this.add(tx, 'queue.check', `queue:${queue.repoId}:${queue.branch}`, queue);
  }

  checkQueueLater(tx: Transaction, queue: Messages['queue.check'], delayMs: number): Promise<void> {
    const lane = `later:queue:${queue.repoId}:${queue.branch}`;
    return this.add(tx, 'queue.check-later', lane, queue, delayMs);
  }

  /** A receiver that hangs holds up only its own lane. */
  sendNews(tx: Transaction, delivery: Messages['news.send']): Promise<void> {
    return this.add(tx, 'news.send', `news:${delivery.receiver}`, delivery);
  }

  sendNewsLater(tx: Transaction, delivery: Messages['news.send'], delayMs: number): Promise<void> {
    return this.add(tx, 'news.send-later', `later:${delivery.id}`, delivery, delayMs);
  }

  syncDriftIssue(tx: Transaction, about: Messages['drift.issue']): Promise<void> {
    return this.add(tx, 'drift.issue', `drift:${about.projectKey}`, about);
  }

  removeArtifact(tx: Transaction, id: string): Promise<void> {
    return this.add(tx, 'artifact.remove', `artifact:${id}`, { id });
  }

  private async add<T extends Topic>(
    tx: Transaction,
    topic: T,
    lane: string,
    payload: Messages[T],
    delayMs = 0,
  ): Promise<void> {
    const { stream, coalesce } = TOPICS[topic];
    const notBefore = this.runtime.now() + delayMs;
    const waiting =
      coalesce && (await tx.findOneBy(OutboxMessage, { topic, lane, claimed: false }));
    if (!waiting) {
      const fresh = { key: randomUUID(), attempts: 0, claimed: false, parked: false };
      await tx.insert(OutboxMessage, {
        ...fresh,
        topic,
        lane,
        stream,
        payload,
        notBefore,
        createdAt: this.runtime.now(),
      });
    } else if (waiting.parked || (waiting.attempts === 0 && notBefore < waiting.notBefore)) {
      await tx.update(OutboxMessage, waiting.id, { notBefore });
    }
    this.database.afterCommit(() => this.dispatcher.wake());
  }
}

function addressOf({ repoId, number }: PullAddress): PullAddress {
  return { repoId, number };
}
