import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Notice } from '#core/notice';
import { ownedBy, proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import type { Surveyed } from '../planning/surveyor.js';
import { Plans } from '../plans/plans.js';
import { ProjectRecords } from '../projects/project-records.js';
import { Proposals } from '../proposals/proposals.js';
import { Run } from '../runs/run.entity.js';
import { CommandTeams } from './command-teams.js';
import { Commands, type Order } from './commands.js';
import { ConsoleAction } from './console-action.entity.js';
import { findHeadMismatch } from './named-head.js';

/** Nobody expects an apply to start hours after a click that seemed to do nothing. */
export const CLICK_LIFETIME_MS = 5 * 60_000;

export type NewAction = Pick<
  ConsoleAction,
  'origin' | 'command' | 'planId' | 'lockKey' | 'reason'
> &
  Partial<Pick<ConsoleAction, 'seen'>>;

/** Clicks. They join the pull's lane, so they meet the same fresh facts and the same gate as comments. */
@Injectable()
export class ConsoleActions {
  constructor(
    private readonly database: Database,
    private readonly commands: Commands,
    private readonly proposals: Proposals,
    private readonly plans: Plans,
    private readonly projects: ProjectRecords,
    private readonly teams: CommandTeams,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** The caller has checked that `origin` may do this. Returns the action's id. */
  async submit(tx: Transaction, pull: PullAddress, action: NewAction): Promise<string> {
    const id = randomUUID();
    await tx.insert(ConsoleAction, {
      ...action,
      ...ownedBy(pull),
      id,
      status: 'pending',
      createdAt: this.runtime.now(),
    });
    await this.outbox.sync(tx, pull);
    return id;
  }

  listPending(tx: Transaction, pull: PullAddress): Promise<ConsoleAction[]> {
    return tx.find(ConsoleAction, {
      where: { proposalId: proposalIdOf(pull), status: 'pending' },
      order: { createdAt: 'ASC' },
    });
  }

  /** False if it has to wait for an apply or for hooks. */
  run(view: Surveyed, action: ConsoleAction, followed: boolean): Promise<boolean> {
    const { id, command, origin, reason, planId } = action;
    const answer = async (tx: Transaction, reply: Notice | null) => {
      await tx.save(ConsoleAction, { id, status: 'answered', reply });
      if (!reply || reply.kind === 'plan-replaced') return;
      await this.outbox.notify(tx, view, {
        kind: 'from-console',
        user: origin.actor,
        reason,
        reply,
      });
    };
    const admit: Order['admit'] = async () => {
      const admitted = await this.database.transaction((tx) => this.admit(tx, view, action));
      // An admin's release and the API secret have their right from the server's own settings.
      if ('kind' in admitted || action.lockKey !== null || action.seen) return admitted;
      return (await this.teams.findRefusal(view, origin.actor, command)) ?? admitted;
    };
    const details = { action: id, reason: reason ?? undefined };
    return this.commands.run(
      view,
      { command, origin, planId: planId ?? undefined, details, admit, answer },
      followed,
    );
  }

  private async admit(
    tx: Transaction,
    view: Surveyed,
    action: ConsoleAction,
  ): ReturnType<Order['admit']> {
    const { id: batchId, planId, lockKey, seen } = action;
    const command = action.command.name;
    const isOld = this.runtime.now() - action.createdAt > CLICK_LIFETIME_MS;
    if (seen) {
      const message = isOld
        ? 'That call waited too long for the forge or an apply. Call again if you still want to.'
        : findHeadMismatch(view.pull, seen);
      if (message !== null) return { kind: 'command-failed', command, message };
      return { batchId, commentId: seen.commentId };
    }
    if (command === 'apply' && isOld) {
      const message =
        'That click waited too long for the forge or a hook. Apply again if you still want to.';
      return { kind: 'command-failed', command, message };
    }
    if (planId === null) return { batchId, commentId: 0, lockKey: lockKey ?? undefined };
    if (!(await this.stillMeans(tx, action, planId))) return { kind: 'plan-replaced' };
    // These need only that it is still the plan on the screen, published or not.
    if (['plan', 'resolve', 'recover'].includes(action.command.name))
      return { batchId, commentId: Number.MAX_SAFE_INTEGER };
    // Whoever clicks has seen the plan, which puts them level with its comment.
    return { batchId, commentId: (await this.plans.get(tx, planId)).commentId ?? 0 };
  }

  private async stillMeans(
    tx: Transaction,
    action: ConsoleAction,
    planId: string,
  ): Promise<boolean> {
    if (action.command.name !== 'resolve') {
      return (await this.proposals.members(tx, action)).some(({ plan }) => plan?.id === planId);
    }
    // An unresolved apply outlasts its plan.
    const unresolved = await this.projects.listUnresolved(tx, action.repoId);
    const runs = await tx.findBy(Run, { planId });
    return unresolved.some(({ openRunId }) => runs.some(({ id }) => id === openRunId));
  }
}
