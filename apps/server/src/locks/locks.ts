import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { canonicalJson } from '#core/digest';
import { SYSTEM, type AuditAction, type Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { ownedBy, proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import type { Plan } from '../plans/plan.entity.js';
import { isLive } from '../proposals/awaited-merge.js';
import { Proposals } from '../proposals/proposals.js';
import { LockReader } from './lock-reader.js';
import { decideLocks, describeWait, nextInLine, type LockTable } from './lock-rules.js';
import { LockWaiter, ProjectLock } from './lock.entities.js';

/** Takes, hands on and releases locks. */
@Injectable()
export class Locks {
  constructor(
    private readonly reader: LockReader,
    private readonly proposals: Proposals,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async promote(
    tx: Transaction,
    waiter: LockWaiter,
    origin: Origin,
    reason: string,
  ): Promise<void> {
    const { waiters } = await this.reader.table(tx, waiter.repoId);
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
    const mode = await this.reader.modeFor(tx, plan, this.reader.modeOf(plan));
    if (mode === 'on_apply' && !(await this.reader.find(tx, key))) {
      const before = await this.reader.table(tx, plan.repoId);
      await this.take(tx, plan, [key]);
      await this.refreshChangedWaits(tx, plan.repoId, before);
    }
    await tx.update(ProjectLock, { key }, { appliedUnder: true });
  }

  /** Gives the pull exactly the locks it wants, or a place in the queue, and hands on the rest. */
  async settle(tx: Transaction, pull: PullAddress, wanted: string[]): Promise<{ waits: boolean }> {
    const before = await this.reader.table(tx, pull.repoId);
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
    const before = await this.reader.table(tx, pull.repoId);
    const own = before.locks.filter(({ number }) => number === pull.number);
    const released = own.map(({ key }) => key).filter((key) => keys?.includes(key) ?? true);
    await this.drop(tx, pull, released, origin);
    if (!keys) await tx.delete(LockWaiter, { proposalId: proposalIdOf(pull) });
    await this.handOn(tx, pull.repoId);
    await this.refreshChangedWaits(tx, pull.repoId, before);
    return released;
  }

  private async handOn(tx: Transaction, repoId: string): Promise<void> {
    let table = await this.reader.table(tx, repoId);
    for (let next = nextInLine(table); next; next = nextInLine(table)) {
      await this.grant(tx, next, decideLocks(table, next.number, next.keys).take);
      table = await this.reader.table(tx, repoId);
    }
  }

  /** Any move of one pull can change another's holder, place or deadlock, which its status shows. */
  private async refreshChangedWaits(tx: Transaction, repoId: string, before: LockTable) {
    const after = await this.reader.table(tx, repoId);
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
    for (const { number, keys: theirs } of (await this.reader.table(tx, pull.repoId)).merges) {
      if (number !== pull.number && theirs.some((key) => keys.includes(key)))
        await this.outbox.sync(tx, { repoId: pull.repoId, number });
    }
  }

  private async tellOfDeadlock(tx: Transaction, pull: PullAddress): Promise<void> {
    const other = (await this.reader.waitOf(tx, pull))?.deadlockWith;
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
}
