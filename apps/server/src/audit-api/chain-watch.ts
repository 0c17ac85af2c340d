import { createPublicKey } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Between, MoreThan } from 'typeorm';
import type { Output } from '#api/endpoints';
import { EMPTY_CHAIN, type ChainHead } from '../audit/audit-event.js';
import { AuditIndexRow } from '../audit/audit-index.entity.js';
import { AuditLog } from '../audit/audit-log.js';
import { AuditCheckpoint, AuditRow } from '../audit/audit.entities.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Installation } from '../vault/installation.js';
import { checkStretch, type Finding, type Stretch } from './check-stretch.js';

const STEP = 200;
/** Long enough for a short log to be answered in full. */
const PATIENCE_MS = 200;
/** The pause before starting over grows with the log, so the share of time spent here stays small. */
const REST_MS_PER_EVENT = 1;

/** Verifies the stored chain in the background, for as long as it takes after someone has asked. */
@Injectable()
export class ChainWatch implements OnModuleDestroy {
  /** What is reported. It stands while the check starts over, until that finds otherwise. */
  private finding: Finding = { head: EMPTY_CHAIN, problem: null };
  /** The newest head that was ever verified. */
  private anchor = EMPTY_CHAIN;
  private isCaughtUp = false;
  private startOverAt = 0;
  private running: Promise<void> | null = null;
  private stopped = false;

  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
    private readonly installation: Installation,
    @InjectRuntime() private readonly runtime: Pick<Runtime, 'now' | 'logger'>,
  ) {}

  async ask(): Promise<Output<'getAuditChain'>> {
    const head = await this.database.read((tx) => this.audit.head(tx));
    this.running ??= this.pass().finally(() => (this.running = null));
    await Promise.race([this.running, sleep(PATIENCE_MS, undefined, { ref: false })]);
    const { problem, head: verified } = this.finding;
    if (problem) return { status: 'broken', head, verifiedUpTo: verified.seq, problem };
    return this.isCaughtUp && verified.seq >= head.seq
      ? { status: 'valid', head: verified, verifiedUpTo: verified.seq, problem }
      : { status: 'verifying', head, verifiedUpTo: verified.seq, problem };
  }

  async onModuleDestroy(): Promise<void> {
    this.stopped = true;
    await this.running;
  }

  private async pass(): Promise<void> {
    const { now, logger } = this.runtime;
    const startsOver = now() >= this.startOverAt;
    if (this.finding.problem && !startsOver) return;
    try {
      await this.checkFrom(startsOver ? EMPTY_CHAIN : this.finding.head);
      if (startsOver) this.startOverAt = now() + this.finding.head.seq * REST_MS_PER_EVENT;
    } catch (error) {
      this.isCaughtUp = false;
      logger.error({ err: error }, 'Checking the audit chain failed');
    }
  }

  private async checkFrom(start: ChainHead): Promise<void> {
    const publicKey = createPublicKey(this.installation.auditKey);
    for (let head = start; !this.stopped; await nextTurn()) {
      const { seq } = head;
      const stretch = await this.database.read((tx) => readStretch(tx, seq));
      const finding = checkStretch(head, stretch, { publicKey, anchor: this.anchor });
      head = finding.head;
      if (head.seq > this.anchor.seq) this.anchor = head;
      const isDone = finding.problem !== null || stretch.reachesEnd;
      if (isDone || head.seq > this.finding.head.seq) this.report(finding);
      if (isDone) {
        this.isCaughtUp = true;
        return;
      }
    }
  }

  private report(finding: Finding): void {
    if (finding.problem && finding.problem !== this.finding.problem) {
      this.runtime.logger.error(`The audit chain is broken. ${finding.problem}`);
    }
    this.finding = finding;
  }
}

async function readStretch(tx: Transaction, after: number): Promise<Stretch> {
  const next = { where: { seq: MoreThan(after) }, order: { seq: 'ASC' }, take: STEP } as const;
  const rows = await tx.find(AuditRow, next);
  const reachesEnd = rows.length < STEP;
  // At the end, a signature for a later event shows that events are missing.
  const where = reachesEnd ? next.where : { seq: Between(after + 1, after + STEP) };
  return {
    rows,
    indexRows: await tx.find(AuditIndexRow, next),
    checkpoints: await tx.find(AuditCheckpoint, { ...next, where }),
    reachesEnd,
  };
}
