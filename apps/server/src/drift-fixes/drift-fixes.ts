import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import type { FixEnding } from '#api/drift-fixes';
import { SYSTEM, type Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { projectSubject } from '../audit/subjects.js';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import { Outbox } from '../outbox/outbox.js';
import { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Run } from '../runs/run.entity.js';
import { UNFINISHED } from '../runs/runs.js';
import { DriftFix } from './drift-fix.entity.js';
import { endingOf } from './fix-rules.js';

export type NewFix = Pick<
  DriftFix,
  'repoId' | 'kind' | 'projectKey' | 'project' | 'author' | 'branch' | 'checkedSha' | 'warnings'
>;

/** Opens and closes drift fixes. The sync that follows does the rest, as it does for a pull. */
@Injectable()
export class DriftFixes {
  constructor(
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  get(tx: Transaction, address: PullAddress): Promise<DriftFix> {
    return tx.findOneByOrFail(DriftFix, { id: proposalIdOf(address) });
  }

  findOpen(tx: Transaction, projectKey: string): Promise<DriftFix | null> {
    return tx.findOneBy(DriftFix, { projectKey, ending: IsNull() });
  }

  /** The fix as `start` would store it now. */
  async draft(tx: Transaction, wanted: NewFix): Promise<DriftFix> {
    const { repoId } = wanted;
    const last = await tx.findOne(DriftFix, { where: { repoId }, order: { number: 'ASC' } });
    const number = (last?.number ?? 0) - 1;
    const createdAt = this.runtime.now();
    return tx.create(DriftFix, {
      ...wanted,
      id: proposalIdOf({ repoId, number }),
      number,
      lastCommentId: 0,
      createdAt,
      // Not from its latest plan: on a busy branch a forgotten fix would hold its lock for ever.
      expiresAt: createdAt + this.runtime.settings.planTtlMs,
      ending: null,
      endedAt: null,
    });
  }

  async start(tx: Transaction, wanted: NewFix, origin: Origin): Promise<DriftFix> {
    const fix = await this.draft(tx, wanted);
    await tx.insert(DriftFix, fix);
    await this.audit.record(tx, {
      ...origin,
      action: 'fix.start',
      outcome: 'ok',
      subject: { ...projectSubject(fix, fix.project), commit: fix.checkedSha },
      details: { kind: fix.kind, warnings: fix.warnings },
    });
    await this.outbox.sync(tx, fix);
    return fix;
  }

  latestPlan(tx: Transaction, { id: proposalId }: DriftFix): Promise<Plan | null> {
    return tx.findOne(Plan, { where: { proposalId }, order: { createdAt: 'DESC' } });
  }

  async lastCommitOf(tx: Transaction, fix: DriftFix): Promise<string> {
    return (await this.latestPlan(tx, fix))?.basis.headSha ?? fix.checkedSha;
  }

  isApplying(tx: Transaction, { id: proposalId }: DriftFix): Promise<boolean> {
    return tx.existsBy(Run, { proposalId, phase: 'apply', status: UNFINISHED });
  }

  /** Ends it if its plans or the clock say so, and returns it as it then is. */
  async settle(tx: Transaction, address: PullAddress): Promise<DriftFix> {
    const fix = await this.get(tx, address);
    if (fix.ending) return fix;
    const { repoId, number: lastPullNumber } = fix;
    const ending = endingOf({
      plans: await tx.find(Plan, { where: { proposalId: fix.id }, order: { createdAt: 'DESC' } }),
      applying: await this.isApplying(tx, fix),
      unresolved: await tx.existsBy(ProjectRecord, {
        repoId,
        lastPullNumber,
        unresolved: IsSet(),
      }),
      overdue: this.runtime.now() >= fix.expiresAt,
    });
    return ending ? this.end(tx, fix, ending, SYSTEM) : fix;
  }

  async end(tx: Transaction, fix: DriftFix, ending: FixEnding, origin: Origin): Promise<DriftFix> {
    const end = { ending, endedAt: this.runtime.now() };
    await tx.update(DriftFix, fix.id, end);
    await this.audit.record(tx, {
      ...origin,
      action: 'fix.end',
      outcome: ending,
      subject: projectSubject(fix, fix.project),
    });
    await this.outbox.sync(tx, fix);
    return Object.assign(fix, end);
  }

  /** Takes the place of a comment. What is reported, such as no changes, may end the fix. */
  async noteReport(tx: Transaction, address: PullAddress): Promise<number> {
    const fix = await this.settle(tx, address);
    const lastCommentId = fix.lastCommentId + 1;
    await tx.update(DriftFix, fix.id, { lastCommentId });
    return lastCommentId;
  }
}
