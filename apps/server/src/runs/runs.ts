import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { In, LessThanOrEqual, Not } from 'typeorm';
import { messageOf } from '#core/errors';
import { RunQueue } from '#queue/run-queue';
import type { Origin } from '../audit/audit-event.js';
import { ownedBy, proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import { Batch } from './batch.entity.js';
import { RunEvents, type RunOutcome } from './run-events.js';
import { Run } from './run.entity.js';
import { NO_PULL, type SideRunKind } from './side-run.js';
import { LAST_TURN, turnsOf } from './turns.js';

const QUIET_MS = 30_000;
export const UNFINISHED = In(['queued', 'running']);
const UNREPORTED = ['withdrawn', 'refused', 'lost'] as const;

export type NewBatch = Pick<Batch, 'phase' | 'origin' | 'commentId'> &
  Partial<
    Pick<Batch, 'id' | 'causes' | 'warnings' | 'refusals' | 'automerge' | 'verbose' | 'inTurn'>
  >;

@Injectable()
export class Runs {
  private queueFailedAt = -Infinity;

  constructor(
    private readonly database: Database,
    private readonly queue: RunQueue,
    private readonly outbox: Outbox,
    private readonly events: RunEvents,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  createBatch(tx: Transaction, pull: PullAddress, batch: NewBatch): Promise<Batch> {
    for (const { blockers } of batch.refusals ?? []) this.events.blocked(blockers);
    return tx.save(Batch, {
      causes: [],
      warnings: [],
      refusals: [],
      ...batch,
      ...ownedBy(pull),
      id: batch.id ?? randomUUID(),
    });
  }

  /** Queues one run for each plan. A batch without any is reported at once. */
  async startBatch(tx: Transaction, batch: Batch, planIds: string[]): Promise<void> {
    const waiting = await tx.find(Run, {
      select: { id: true, proposalId: true, repoId: true, turn: true },
      where: { status: 'queued', phase: batch.phase, number: Not(NO_PULL) },
    });
    const turnAt = turnsOf(batch, waiting);
    for (const [position, planId] of planIds.entries()) {
      await tx.insert(Run, {
        ...ownedBy(batch),
        id: randomUUID(),
        batchId: batch.id,
        position,
        turn: batch.number === NO_PULL ? LAST_TURN : turnAt(position),
        planId,
        phase: batch.phase,
        status: 'queued',
        losses: 0,
        stopRequested: false,
        notBefore: 0,
        createdAt: this.runtime.now(),
      });
    }
    const runs = await this.unfinishedOf(tx, batch.id);
    if (runs.length === 0) await this.outbox.reportBatch(tx, batch.proposalId, batch.id);
    for (const run of batch.phase === 'apply' || batch.inTurn ? runs.slice(0, 1) : runs)
      this.offer(run);
  }

  /** Returns the run's id. Its batch has no plans, and so gets no comment. */
  async startSideRun(tx: Transaction, owner: PullAddress, kind: SideRunKind, origin: Origin) {
    const batch = await this.createBatch(tx, owner, { phase: 'plan', origin, commentId: null });
    await this.startBatch(tx, batch, [kind]);
    return (await tx.findOneByOrFail(Run, { batchId: batch.id })).id;
  }

  /** Any outcome that a worker reports makes the run `finished`. */
  async end(tx: Transaction, run: Run, outcome: Exclude<RunOutcome, 'requeued'>) {
    const status = UNREPORTED.find((one) => one === outcome) ?? 'finished';
    this.events.ended(run, outcome);
    await tx.update(Run, run.id, { status, endedAt: this.runtime.now() });
    if (run.number === NO_PULL) return;
    const [next] = await this.unfinishedOf(tx, run.batchId, 1);
    // A plan shows as in progress until its whole batch is reported, and each look reads every plan.
    const changesNoStatus = next && run.phase === 'plan' && status === 'finished';
    // Before the report, so that a close waiting behind this run cannot get in between.
    if (!changesNoStatus) await this.outbox.refreshStatuses(tx, run);
    // A result that arrives late has not been told yet.
    await tx.update(Batch, run.batchId, { resultCommentId: null });
    if (!next) await this.outbox.reportBatch(tx, run.proposalId, run.batchId);
    else if (next.status === 'queued' && (await this.takesTurns(tx, next))) this.offer(next);
  }

  async requeue(tx: Transaction, run: Run, losses: number): Promise<void> {
    this.events.ended(run, 'requeued');
    await tx.update(Run, run.id, {
      status: 'queued',
      losses,
      leaseDigest: null,
      leaseExpiresAt: null,
    });
    this.offer(run);
  }

  /** The applies of one command run one after another, as people expect from Atlantis. */
  async findClaimable(tx: Transaction, id: string): Promise<Run | null> {
    const run = await tx.findOneBy(Run, { id, status: 'queued' });
    if (!run || !(await this.takesTurns(tx, run))) return run;
    const [first] = await this.unfinishedOf(tx, run.batchId, 1);
    return first?.id === id ? run : null;
  }

  /** Queue messages can be lost, so every queued run is offered again from time to time. */
  async offerQueued(tx: Transaction): Promise<void> {
    const runs = await tx.find(Run, {
      where: { status: 'queued', notBefore: LessThanOrEqual(this.runtime.now()) },
      order: { createdAt: 'ASC', position: 'ASC' },
    });
    for (const run of runs) this.offer(run);
  }

  unfinishedFor(tx: Transaction, planId: string): Promise<Run[]> {
    return tx.findBy(Run, { planId, status: UNFINISHED });
  }

  listUnfinished(tx: Transaction, pull: PullAddress): Promise<Run[]> {
    return tx.findBy(Run, { proposalId: proposalIdOf(pull), status: UNFINISHED });
  }

  listStartedWithOutput(tx: Transaction, batchId: string): Promise<Run[]> {
    return tx
      .createQueryBuilder(Run, 'run')
      .addSelect('run.output')
      .where({ batchId, status: In(['finished', 'lost']) })
      .orderBy('run.position')
      .getMany();
  }

  /** Whether the run's result was on a pull before that comment was written. */
  async wasToldBefore(tx: Transaction, runId: string, commentId: number): Promise<boolean> {
    const { batchId } = await tx.findOneByOrFail(Run, { id: runId });
    return tx.existsBy(Batch, { id: batchId, resultCommentId: LessThanOrEqual(commentId) });
  }

  isApplying(tx: Transaction, pull: PullAddress): Promise<boolean> {
    return tx.existsBy(Run, { proposalId: proposalIdOf(pull), phase: 'apply', status: 'running' });
  }

  private async takesTurns(tx: Transaction, { phase, batchId }: Run): Promise<boolean> {
    return phase === 'apply' || (await tx.findOneBy(Batch, { id: batchId }))?.inTurn === true;
  }

  private unfinishedOf(tx: Transaction, batchId: string, take?: number): Promise<Run[]> {
    return tx.find(Run, {
      where: { batchId, status: UNFINISHED },
      order: { position: 'ASC' },
      take,
    });
  }

  offer(run: Run): void {
    this.database.afterCommit(() => {
      this.queue.add(run.phase, run.id, run.turn).catch((error: unknown) => {
        // Every queued run is offered again every few seconds, and would repeat this.
        if (this.runtime.now() - this.queueFailedAt < QUIET_MS) return;
        this.queueFailedAt = this.runtime.now();
        this.runtime.logger.warn(`Queued runs have to wait: ${messageOf(error)}`);
      });
    });
  }
}
