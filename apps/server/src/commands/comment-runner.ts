import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Notice } from '#core/notice';
import type { Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { proposalIdOf } from '../common/pull-address.js';
import { Database, type Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import type { Surveyed } from '../planning/surveyor.js';
import { CommandTeams } from './command-teams.js';
import { Commands, type Order } from './commands.js';
import { HandledComment } from './handled-comment.entity.js';
import type { PendingComment } from './pending-comments.js';

/** Answers one comment, once. */
@Injectable()
export class CommentRunner {
  constructor(
    private readonly database: Database,
    private readonly commands: Commands,
    private readonly teams: CommandTeams,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
  ) {}

  /** False if it has to wait for an apply or for hooks. */
  async run(view: Surveyed, comment: PendingComment, followed: boolean): Promise<boolean> {
    const { parsed, author: user } = comment;
    const origin: Origin = { actor: user, source: 'comment' };
    const details = { comment: comment.id };
    const answer = async (tx: Transaction, notice: Notice | null) => {
      await tx.insert(HandledComment, { proposalId: proposalIdOf(view), commentId: comment.id });
      if (notice) await this.outbox.notify(tx, view, notice);
    };

    if (parsed.kind === 'command') {
      const { command } = parsed;
      const admit: Order['admit'] = async () => {
        const { forge, name } = view.repository;
        const canWrite = comment.authorCanWrite ?? (await forge.canWrite(name, user));
        if (canWrite) {
          const refusal = await this.teams.findRefusal(view, user, command);
          return refusal ?? { commentId: comment.id, batchId: randomUUID() };
        }
        return {
          kind: canWrite === null ? 'write-access-unknown' : 'no-write-access',
          user,
          command: command.name,
        };
      };
      return this.commands.run(view, { command, origin, details, admit, answer }, followed);
    }

    await this.database.transaction(async (tx) => {
      const notice: Notice = { kind: 'text', markdown: parsed.text };
      await answer(tx, notice);
      if (parsed.kind === 'help') return;
      const subject = pullSubject(view);
      await this.audit.record(tx, {
        ...origin,
        action: 'command',
        outcome: 'refused',
        subject,
        details: { ...details, refusal: notice },
      });
    });
    return true;
  }
}
