import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import { UserError } from '#core/errors';
import type { Notice } from '#core/notice';
import { ForgeRefusedError } from '#forge/forge';
import type { Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { projectSubject, pullSubject } from '../audit/subjects.js';
import { Database, type Transaction } from '../database/database.js';
import type { Surveyed } from '../planning/surveyor.js';
import { Runs } from '../runs/runs.js';
import { AbandonCommand } from './abandon-command.js';
import { ApplyCommand } from './apply-command.js';
import { ApproveCommand } from './approve-command.js';
import { ApprovePoliciesCommand } from './approve-policies-command.js';
import { CancelCommand } from './cancel-command.js';
import { isRefusal, reply, type CommandRequest, type Effect } from './command-handler.js';
import { HookWait } from './hook-wait.js';
import { PlanCommand } from './plan-command.js';
import { ResolveCommand } from './resolve-command.js';
import { Selection } from './selection.js';
import { UnlockCommand } from './unlock-command.js';
import { VersionCommand } from './version-command.js';

/** A command, and what differs between the ways that it can come in. */
export interface Order {
  command: Command;
  origin: Origin;
  /** For the audit log. */
  planId?: string;
  details: object;
  /** Says why it must not run, or else completes the request. */
  admit(): Promise<Notice | Omit<CommandRequest, 'view' | 'command' | 'origin'>>;
  /** Marks it as done and replies, in the transaction that carries it out. */
  answer(tx: Transaction, notice: Notice | null): Promise<void>;
}

/** Carries out and audits commands, whether they are comments or clicks. */
@Injectable()
export class Commands {
  constructor(
    private readonly hooks: HookWait,
    private readonly database: Database,
    private readonly plan: PlanCommand,
    private readonly apply: ApplyCommand,
    private readonly approve: ApproveCommand,
    private readonly approvePolicies: ApprovePoliciesCommand,
    private readonly unlock: UnlockCommand,
    private readonly cancel: CancelCommand,
    private readonly resolve: ResolveCommand,
    private readonly version: VersionCommand,
    private readonly selection: Selection,
    private readonly abandon: AbandonCommand,
    private readonly runs: Runs,
    private readonly audit: AuditLog,
  ) {}

  /** False if it has to wait for an apply or for hooks. `followed` says that our records match `view`. */
  async run(view: Surveyed, order: Order, followed: boolean): Promise<boolean> {
    const { command, origin } = order;
    const { exactly } = command.selector;
    // These void plans or free locks, which a running apply must keep.
    const mayHaveToWait = ['plan', 'import', 'state', 'recover', 'unlock', 'abandon'].includes(
      command.name,
    );
    if (mayHaveToWait && !followed) return false;
    const effect = await this.prepareIfAdmitted(view, order);
    if (effect === 'wait') return false;
    return this.database.transaction(async (tx) => {
      if (mayHaveToWait && (await this.runs.isApplying(tx, view))) return false;
      const notice = await effect(tx);
      await order.answer(tx, notice);
      const refusal = notice && isRefusal(notice) ? notice : undefined;
      await this.audit.record(tx, {
        ...origin,
        action: 'command',
        outcome: refusal ? 'refused' : 'ok',
        subject: {
          ...(exactly ? projectSubject(view, exactly) : pullSubject(view)),
          plan: order.planId,
        },
        details: { ...order.details, command, refusal },
      });
      return true;
    });
  }

  private async prepareIfAdmitted(view: Surveyed, order: Order): Promise<Effect | 'wait'> {
    const { command, origin } = order;
    try {
      const admitted = await order.admit();
      if ('kind' in admitted) return reply(admitted);
      const held = await this.hooks.before({ ...admitted, view, command, origin }, order.details);
      if (held) return held === 'wait' ? held : reply(held);
      const selector = await this.selection.readPatterns(view, command.selector);
      return await this.prepare({ ...admitted, view, command: { ...command, selector }, origin });
    } catch (error) {
      if (!(error instanceof UserError || error instanceof ForgeRefusedError)) throw error;
      const kind = error instanceof UserError ? 'command-failed' : 'forge-refused';
      return reply({ kind, command: command.name, message: error.message });
    }
  }

  private async prepare(request: CommandRequest): Promise<Effect> {
    const { command } = request;
    switch (command.name) {
      case 'plan':
      case 'import':
      case 'state':
      case 'recover':
        return this.plan.prepare({ ...request, command });
      case 'approve':
        return this.approve.prepare({ ...request, command });
      case 'approve_policies':
        return this.approvePolicies.prepare({ ...request, command });
      case 'apply':
        return this.apply.prepare({ ...request, command });
      case 'version':
        return this.version.prepare(request);
      case 'unlock':
        return (tx) => this.unlock.run(tx, request);
      case 'cancel':
        return (tx) => this.cancel.run(tx, request);
      case 'abandon':
        return this.abandon.prepare(request);
      case 'resolve':
        return (tx) => this.resolve.run(tx, request);
    }
  }
}
