import { Injectable } from '@nestjs/common';
import { In, IsNull, Not } from 'typeorm';
import type { LockMode } from '#config/overridable';
import { resolveProject } from '#config/resolve';
import { canonicalJson } from '#core/digest';
import type { GateFacts } from '#core/gate/gate';
import type { ProjectRef } from '#core/project';
import { SYSTEM, type AuditAction, type Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { ownedBy, proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import type { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { isSame, type KeyedProject } from '../projects/project-records.js';
import { isLive } from '../proposals/awaited-merge.js';
import { isGivenUp, Proposals } from '../proposals/proposals.js';
import {
  decideLocks,
  describeWait,
  mergeAhead,
  mergesFirst,
  nextInLine,
  type LockTable,
  type Wait,
} from './lock-rules.js';
import { LockWaiter, ProjectLock } from './lock.entities.js';

@Injectable()
export class Locks {
  constructor(
    private readonly proposals: Proposals,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  find(tx: Transaction, key: string): Promise<ProjectLock | null> {
    return tx.findOneBy(ProjectLock, { key });
  }

  modeOf(plan: ProjectRef & Pick<Plan, 'repoId'>): LockMode {
    return resolveProject(this.runtime.settings.repoConfig, plan.repoId, plan).lockMode;
  }

  /**
   * False for a merged pull with nothing that is meant to be applied after the merge. It may lie
   * there for ever, so it holds up nobody, and locks as under `on_apply`.
   */
  async areKeptBy(tx: Transaction, pull: PullAddress): Promise<boolean> {
    if (!(await this.proposals.find(tx, pull))?.awaited) return true;
    const { repoConfig } = this.runtime.settings;
    return (await this.proposals.members(tx, pull)).some(
      ({ project }) => resolveProject(repoConfig, pull.repoId, project).applyWhen === 'after_merge',
    );
  }

  private async modeFor(tx: Transaction, pull: PullAddress, mode: LockMode): Promise<LockMode> {
    return mode === 'on_plan' && !(await this.areKeptBy(tx, pull)) ? 'on_apply' : mode;
  }

  /** Whether the pull may write to the project now. In no mode do two applies run at once. */
  async standingOf(
    tx: Transaction,
    pull: PullAddress,
    project: KeyedProject,
    mode: LockMode,
  ): Promise<GateFacts['lock']> {
    const lock = await this.find(tx, project.projectKey);
    if (lock ? lock.number !== pull.number : (await this.modeFor(tx, pull, mode)) === 'on_plan') {
      const isMerged = lock && (await this.proposals.find(tx, lock))?.awaited;
      return { held: false, holder: lock?.number ?? null, ...(isMerged && { merged: true }) };
    }
    if ((await this.proposals.find(tx, pull))?.awaited) {
      const earlier = mergeAhead(
        await this.table(tx, pull.repoId),
        pull.number,
        project.projectKey,
      );
      if (earlier !== undefined) return { held: false, holder: earlier, merged: true };
    }
    const open = { repoId: pull.repoId, openRunId: Not(IsNull()), unresolved: IsNull() };
    const running = (await tx.findBy(ProjectRecord, open)).find((one) => isSame(one, project));
    return running
      ? { held: false, holder: running.lastPullNumber, applying: true }
      : { held: true, holder: lock?.number ?? null };
  }

  async waitOf(tx: Transaction, pull: PullAddress): Promise<Wait | null> {
    return describeWait(await this.table(tx, pull.repoId), pull.number);
  }

  /** From the front. */
  async queueFor(tx: Transaction, lock: ProjectLock): Promise<LockWaiter[]> {
    const { waiters } = await this.table(tx, lock.repoId);
    return waiters.filter(({ number, keys }) => number !== lock.number && keys.includes(lock.key));
  }

  async promote(
    tx: Transaction,
    waiter: LockWaiter,
    origin: Origin,
    reason: string,
  ): Promise<void> {
    const { waiters } = await this.table(tx, waiter.repoId);
    await tx.update(LockWaiter, waiter.id, {
      priority: Math.max(0, ...waiters.map(({ priority }) => priority)) + 1,
    });
    const subject = pullSubject(waiter);
    await this.audit.record(tx, {
      ...origin,
      action: 'lock.promote',
      outcome: 'ok',
      subject,
      details: { reason },
    });
    const reply = {
      kind: 'text',
      markdown: 'This pull was moved to the front of the queue.',
    } as const;
    await this.outbox.notify(tx, waiter, {
      kind: 'from-console',
      user: origin.actor,
      reason,
      reply,
    });
    for (const other of waiters) await this.outbox.refreshStatuses(tx, other);
  }

  /** Under `on_apply` this takes the lock, which the gate has just found free. */
  async markAppliedUnder(tx: Transaction, plan: Plan): Promise<void> {
    const key = plan.projectKey;
    const mode = await this.modeFor(tx, plan, this.modeOf(plan));
    if (mode === 'on_apply' && !(await this.find(tx, key))) {
      const before = await this.table(tx, plan.repoId);
      await this.take(tx, plan, [key]);
      await this.refreshChangedWaits(tx, plan.repoId, before);
    }
    await tx.update(ProjectLock, { key }, { appliedUnder: true });
  }

  /** Gives the pull exactly the locks it wants, or a place in the queue, and hands on the rest. */
  async settle(tx: Transaction, pull: PullAddress, wanted: string[]): Promise<{ waits: boolean }> {
    const before = await this.table(tx, pull.repoId);
    const { waits, take, release } = decideLocks(before, pull.number, wanted);
    const waiter = before.waiters.find(({ number }) => number === pull.number);
    await this.drop(tx, pull, release, SYSTEM);
    if (waits && waiter) {
      await tx.update(LockWaiter, waiter.id, { keys: wanted });
    } else if (waits) {
      await tx.insert(LockWaiter, { ...ownedBy(pull), keys: wanted });
      await this.record(tx, 'lock.wait', pull, wanted, SYSTEM);
    } else {
      await this.grant(tx, pull, take);
    }
    if (release.length > 0 || (waiter && !waits)) await this.handOn(tx, pull.repoId);
    if (waits && !describeWait(before, pull.number)?.deadlockWith)
      await this.tellOfDeadlock(tx, pull);
    await this.refreshChangedWaits(tx, pull.repoId, before);
    return { waits };
  }

  /** Releases even applied-under locks: those of `keys`, or all. */
  async release(
    tx: Transaction,
    pull: PullAddress,
    origin: Origin,
    keys?: string[],
  ): Promise<string[]> {
    const before = await this.table(tx, pull.repoId);
    const own = before.locks.filter(({ number }) => number === pull.number);
    const released = own.map(({ key }) => key).filter((key) => keys?.includes(key) ?? true);
    await this.drop(tx, pull, released, origin);
    if (!keys) await tx.delete(LockWaiter, { proposalId: proposalIdOf(pull) });
    await this.handOn(tx, pull.repoId);
    await this.refreshChangedWaits(tx, pull.repoId, before);
    return released;
  }

  private async handOn(tx: Transaction, repoId: string): Promise<void> {
    let table = await this.table(tx, repoId);
    for (let next = nextInLine(table); next; next = nextInLine(table)) {
      await this.grant(tx, next, decideLocks(table, next.number, next.keys).take);
      table = await this.table(tx, repoId);
    }
  }

  /** Any move of one pull can change another's holder, place or deadlock, which its status shows. */
  private async refreshChangedWaits(tx: Transaction, repoId: string, before: LockTable) {
    const after = await this.table(tx, repoId);
    for (const waiter of after.waiters) {
      const [was, is] = [before, after].map((table) =>
        canonicalJson(describeWait(table, waiter.number)),
      );
      if (was !== is) await this.outbox.refreshStatuses(tx, waiter);
    }
  }

  private async grant(tx: Transaction, pull: PullAddress, keys: string[]): Promise<void> {
    const { affected } = await tx.delete(LockWaiter, { proposalId: proposalIdOf(pull) });
    // The sync replaces its previews with real plans.
    if (affected) await this.outbox.sync(tx, pull);
    if (keys.length > 0) await this.take(tx, pull, keys);
  }

  private async take(tx: Transaction, pull: PullAddress, keys: string[]): Promise<void> {
    if (!isLive(await this.proposals.get(tx, pull))) {
      throw new Error(`${proposalIdOf(pull)} is not open, so it cannot take a lock.`);
    }
    const takenAt = this.runtime.now();
    for (const key of keys) {
      await tx.insert(ProjectLock, { ...ownedBy(pull), key, appliedUnder: false, takenAt });
    }
    await this.record(tx, 'lock.take', pull, keys, SYSTEM);
  }

  private async drop(tx: Transaction, pull: PullAddress, keys: string[], origin: Origin) {
    if (keys.length === 0) return;
    await tx.delete(ProjectLock, { key: In(keys) });
    await this.record(tx, 'lock.release', pull, keys, origin);
    // Those without locks are in no queue, and what held this one may have done their work.
    for (const { number, keys: theirs } of (await this.table(tx, pull.repoId)).merges) {
      if (number !== pull.number && theirs.some((key) => keys.includes(key)))
        await this.outbox.sync(tx, { repoId: pull.repoId, number });
    }
  }

  private async tellOfDeadlock(tx: Transaction, pull: PullAddress): Promise<void> {
    const other = (await this.waitOf(tx, pull))?.deadlockWith;
    if (!other) return;
    await this.outbox.notify(tx, pull, { kind: 'deadlock', withPull: other });
    const otherPull = { repoId: pull.repoId, number: other };
    await this.outbox.notify(tx, otherPull, { kind: 'deadlock', withPull: pull.number });
  }

  private record(
    tx: Transaction,
    action: AuditAction,
    pull: PullAddress,
    keys: string[],
    origin: Origin,
  ) {
    const details = { locks: keys.map((key): unknown => JSON.parse(key)) };
    return this.audit.record(tx, {
      ...origin,
      action,
      outcome: 'ok',
      subject: pullSubject(pull),
      details,
    });
  }

  private async table(tx: Transaction, repoId: string) {
    const merges = [];
    for (const pull of await this.proposals.listAwaited(tx, repoId)) {
      const members = (await this.proposals.members(tx, pull)).filter((one) => !isGivenUp(one));
      merges.push({ number: pull.number, keys: members.map(({ project }) => project.projectKey) });
    }
    const waiters = await tx.find(LockWaiter, {
      where: { repoId },
      order: { priority: 'DESC', id: 'ASC' },
    });
    const locks = await tx.findBy(ProjectLock, { repoId });
    return { locks, waiters: mergesFirst(waiters, merges), merges };
  }
}
