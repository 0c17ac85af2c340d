import { Injectable } from '@nestjs/common';
import type { CommandName } from '#core/command';
import { UserError } from '#core/errors';
import { ForgeRefusedError } from '#forge/forge';
import type { Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { proposalIdOf } from '../common/pull-address.js';
import { Database } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import type { Surveyed } from '../planning/surveyor.js';
import { Runs } from '../runs/runs.js';
import { ApplyCommand } from './apply-command.js';
import { ApproveCommand } from './approve-command.js';
import { CancelCommand } from './cancel-command.js';
import { isRefusal, reply, type CommandRequest, type Effect } from './command-handler.js';
import { HandledComment } from './handled-comment.entity.js';
import type { PendingComment } from './pending-comments.js';
import { PlanCommand } from './plan-command.js';
import { ResolveCommand } from './resolve-command.js';
import { UnlockCommand } from './unlock-command.js';

/** These void plans or free locks, which a running apply must keep. */
const WAITS_FOR_APPLY: readonly (CommandName | undefined)[] = ['plan', 'unlock'];

/** Answers one comment: checks who wrote it, carries it out, audits it and replies. */
@Injectable()
export class CommandRunner {
  constructor(
    private readonly database: Database,
    private readonly plan: PlanCommand,
    private readonly apply: ApplyCommand,
    private readonly approve: ApproveCommand,
    private readonly unlock: UnlockCommand,
    private readonly cancel: CancelCommand,
    private readonly resolve: ResolveCommand,
    private readonly runs: Runs,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
  ) {}

  /** False if it has to wait for an apply. `followed` says that our records match `view`. */
  async run(view: Surveyed, comment: PendingComment, followed: boolean): Promise<boolean> {
    const { parsed } = comment;
    const command = parsed.kind === 'command' ? parsed.command : undefined;
    const mayHaveToWait = WAITS_FOR_APPLY.includes(command?.name);
    if (mayHaveToWait && !followed) return false;
    const origin: Origin = { actor: comment.author, source: 'comment' };
    const effect =
      parsed.kind === 'command'
        ? await this.prepareIfAllowed(
            { view, command: parsed.command, origin, commentId: comment.id },
            comment,
          )
        : reply({ kind: 'text', markdown: parsed.text });

    return this.database.transaction(async (tx) => {
      if (mayHaveToWait && (await this.runs.isApplying(tx, view))) return false;
      await tx.insert(HandledComment, { proposalId: proposalIdOf(view), commentId: comment.id });
      const notice = await effect(tx);
      if (notice) await this.outbox.notify(tx, view, notice);
      if (parsed.kind === 'help') return true;
      const refusal = notice && isRefusal(notice) ? notice : undefined;
      await this.audit.record(tx, {
        ...origin,
        action: 'command',
        outcome: refusal ? 'refused' : 'ok',
        subject: pullSubject(view),
        details: { comment: comment.id, command, refusal },
      });
      return true;
    });
  }

  private async prepareIfAllowed(
    request: CommandRequest,
    comment: PendingComment,
  ): Promise<Effect> {
    const { forge, name } = request.view.repository;
    const command = request.command.name;
    try {
      const canWrite = comment.authorCanWrite ?? (await forge.canWrite(name, comment.author));
      if (canWrite) return await this.prepare(request);
      return reply({
        kind: canWrite === null ? 'write-access-unknown' : 'no-write-access',
        user: comment.author,
        command,
      });
    } catch (error) {
      if (!(error instanceof UserError || error instanceof ForgeRefusedError)) throw error;
      const kind = error instanceof UserError ? 'command-failed' : 'forge-refused';
      return reply({ kind, command, message: error.message });
    }
  }

  private async prepare(request: CommandRequest): Promise<Effect> {
    const { command } = request;
    switch (command.name) {
      case 'plan':
        return this.plan.prepare({ ...request, command });
      case 'approve':
        return this.approve.prepare({ ...request, command });
      case 'apply':
        return this.apply.prepare(request);
      case 'unlock':
        return (tx) => this.unlock.run(tx, request);
      case 'cancel':
        return (tx) => this.cancel.run(tx, request);
      case 'resolve':
        return (tx) => this.resolve.run(tx, request);
    }
  }
}
