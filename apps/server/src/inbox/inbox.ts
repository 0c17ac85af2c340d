import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import type { WebhookEvent } from '#forge/forge';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { InboxEntry } from './inbox-entry.entity.js';

export type CommentEvent = Extract<WebhookEvent, { kind: 'comment' }>;

const KEEP_MS = 30 * 24 * 60 * 60_000;

/** Verified webhooks. They alone tell what a comment said when its author wrote it. */
@Injectable()
export class Inbox {
  constructor(@InjectRuntime() private readonly runtime: Runtime) {}

  async store(tx: Transaction, entry: Omit<InboxEntry, 'receivedAt'>): Promise<void> {
    if (await tx.existsBy(InboxEntry, { id: entry.id })) return;
    await tx.insert(InboxEntry, { ...entry, receivedAt: this.runtime.now() });
  }

  async commentsOn(tx: Transaction, proposalId: string): Promise<CommentEvent[]> {
    const entries = await tx.find(InboxEntry, {
      where: { proposalId },
      order: { receivedAt: 'ASC' },
    });
    return entries.map(({ event }) => event).filter((event) => event.kind === 'comment');
  }

  async prune(tx: Transaction): Promise<void> {
    await tx.delete(InboxEntry, { receivedAt: LessThan(this.runtime.now() - KEEP_MS) });
  }
}
