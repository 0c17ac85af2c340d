import { Injectable } from '@nestjs/common';
import type { HooksResult } from '#core/hooks';
import type { ProjectRef } from '#core/project';
import type { PlanResult, PlanRunSpec } from '#core/run-gateway';
import { SYSTEM, type AuditSubject } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import type { Transaction } from '../database/database.js';
import type { Plan } from '../plans/plan.entity.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import type { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';
import { sideKindOf, type SideRunKind } from '../runs/side-run.js';

const MOST_LOSSES = 3;

/** Takes the lease and builds the spec. Null if another worker was first. */
export type Claimer = (tx: Transaction, run: Run, nodeId: string) => Promise<PlanRunSpec | null>;

/** One kind of run in the plan phase, from its claim to its end. */
export interface PlanPhaseKind {
  /** Ends the sentence "The worker was lost 3 times while". */
  readonly activity: string;
  /** What gives the run its source, engine and credentials. It need not be stored. */
  planOf(tx: Transaction, run: Run): Promise<Plan>;
  describe(tx: Transaction, run: Run): Promise<{ project: ProjectRef; subject: AuditSubject }>;
  /** The I/O before a claim. An outage leaves the run queued; any other fault fails it. */
  prepare(plan: Plan): Promise<Claimer>;
  /** Has to end the run and revoke its tokens. */
  finish(tx: Transaction, run: Run, result: PlanResult | HooksResult): Promise<void>;
}

/** Finds what a run is for, and does what all runs without write credentials have in common. */
@Injectable()
export class PlanPhase {
  private readonly kinds = new Map<SideRunKind | 'plan', PlanPhaseKind>();

  constructor(
    private readonly runs: Runs,
    private readonly runTokens: RunTokens,
    private readonly audit: AuditLog,
  ) {}

  register(name: SideRunKind | 'plan', kind: PlanPhaseKind): void {
    this.kinds.set(name, kind);
  }

  /** For an apply, this is the kind that made its plan. */
  of(run: Run): PlanPhaseKind {
    const kind = this.kinds.get(sideKindOf(run) ?? 'plan');
    if (!kind) throw new Error(`Nothing handles run ${run.id}.`);
    return kind;
  }

  async release(tx: Transaction, run: Run, losses = run.losses): Promise<void> {
    await this.runTokens.revoke(tx, run.id);
    await this.runs.requeue(tx, run, losses);
  }

  /** It writes nothing, so it is safe to run again, unless it is what kills its workers. */
  async lose(tx: Transaction, run: Run): Promise<void> {
    const kind = this.of(run);
    const { subject } = await kind.describe(tx, run);
    const losses = run.losses + 1;
    const outcome = losses < MOST_LOSSES ? 'retried' : 'failed';
    await this.audit.record(tx, { ...SYSTEM, action: 'run.lose', outcome, subject });
    if (outcome === 'retried') return this.release(tx, run, losses);
    const output = `The worker was lost ${losses} times while ${kind.activity}. See whether it runs out of memory, then try again.`;
    await kind.finish(tx, run, { outcome: 'failed', output });
  }
}
