import { Injectable, type OnModuleInit } from '@nestjs/common';
import { judgeWorld, usableVerdict, type WorldVerdict } from '#core/gate/world';
import type { HooksResult } from '#core/hooks';
import { refOf } from '#core/project';
import type { PlanResult, PlanRunSpec } from '#core/run-gateway';
import { newSealKey } from '#seal/cipher';
import { WORKER, type Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { initAccessFor } from '../planning/module-access.js';
import { PlanPhase, type Claimer, type PlanPhaseKind } from '../planning/plan-phase.js';
import { PlanRuns } from '../planning/plan-runs.js';
import { actorOf } from '../planning/run-specs.js';
import { planSubject } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { Repositories } from '../repositories/repositories.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { Batch } from '../runs/batch.entity.js';
import { Leases } from '../runs/leases.js';
import { Run } from '../runs/run.entity.js';
import { Runs, UNFINISHED } from '../runs/runs.js';
import { WorldCheck } from './world-check.entity.js';

const OUTPUT_KEPT = 2000;
const NO_CHANGES = { resources: [], outputs: [] };

/** `verify_before_apply`: plans a project afresh, with plan credentials, while its apply waits. */
@Injectable()
export class WorldChecks implements PlanPhaseKind, OnModuleInit {
  readonly activity = 'making the fresh plan';

  constructor(
    private readonly phase: PlanPhase,
    private readonly planRuns: PlanRuns,
    private readonly plans: Plans,
    private readonly runs: Runs,
    private readonly leases: Leases,
    private readonly runTokens: RunTokens,
    private readonly repositories: Repositories,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.phase.register('verify', this);
  }

  async start(tx: Transaction, apply: Run, origin: Origin): Promise<void> {
    await tx.save(WorldCheck, {
      applyRunId: apply.id,
      proposalId: apply.proposalId,
      planId: apply.planId,
      runId: await this.runs.startSideRun(tx, apply, 'verify', origin),
      verdict: null,
      endedAt: null,
    });
  }

  /** The run that `apply` waits for. */
  async findUnfinished(tx: Transaction, apply: Run): Promise<Run | null> {
    const check = await tx.findOneBy(WorldCheck, { applyRunId: apply.id });
    return check && tx.findOneBy(Run, { id: check.runId, status: UNFINISHED });
  }

  async verdictFor(tx: Transaction, apply: Run): Promise<WorldVerdict | null> {
    const check = await tx.findOneBy(WorldCheck, { applyRunId: apply.id });
    return usableVerdict(check, this.runtime.now());
  }

  async withdraw(tx: Transaction, apply: Run): Promise<void> {
    const run = await this.findUnfinished(tx, apply);
    if (!run) return;
    await this.runs.end(tx, run, 'withdrawn');
    await this.runTokens.revoke(tx, run.id);
  }

  async planOf(tx: Transaction, { id }: Run): Promise<Plan> {
    return this.plans.get(tx, (await tx.findOneByOrFail(WorldCheck, { runId: id })).planId);
  }

  async describe(tx: Transaction, run: Run) {
    const plan = await this.planOf(tx, run);
    return { project: refOf(plan), subject: planSubject(plan, run.id) };
  }

  async prepare(plan: Plan): Promise<Claimer> {
    const access = await initAccessFor(this.runtime.settings, this.repositories.find(plan.repoId));
    return async (tx, run, nodeId): Promise<PlanRunSpec | null> => {
      const lease = await this.leases.take(tx, run, nodeId);
      if (!lease) return null;
      const spec = await this.planRuns.specOf(tx, { run, plan, lease });
      const { origin } = await tx.findOneByOrFail(Batch, { id: plan.batchId });
      return {
        ...spec,
        // Workflows pass `USER_NAME` into variables, so another name would make another plan.
        actor: actorOf(origin, spec.pull.author),
        ...access,
        sourceChanges: null,
        check: true,
        bundleKey: newSealKey('nothing is kept'),
      };
    };
  }

  async finish(tx: Transaction, run: Run, result: PlanResult | HooksResult): Promise<void> {
    if (result.outcome === 'hooks-ran') throw new Error(`Run ${run.id} has no hooks.`);
    const { applyRunId, planId } = await tx.findOneByOrFail(WorldCheck, { runId: run.id });
    const plan = await tx
      .createQueryBuilder(Plan, 'plan')
      .addSelect('plan.review')
      .where({ id: planId })
      .getOneOrFail();
    const verdict = this.judge(plan, result);
    await tx.update(WorldCheck, applyRunId, { verdict, endedAt: this.runtime.now() });
    await this.audit.record(tx, {
      ...WORKER,
      action: 'apply.verify',
      outcome: verdict.kind,
      subject: planSubject(plan, run.id),
      details: { apply: applyRunId, ...('addresses' in verdict && { differs: verdict.addresses }) },
    });
    await this.runTokens.revoke(tx, run.id);
    await this.runs.end(tx, run, result.outcome);
    this.runs.offer(await tx.findOneByOrFail(Run, { id: applyRunId }));
  }

  private judge(plan: Plan, result: PlanResult): WorldVerdict {
    if (!('review' in result)) {
      return { kind: 'world-unchecked', output: result.output.trim().slice(-OUTPUT_KEPT) };
    }
    return judgeWorld(
      { fingerprint: plan.fingerprint, changes: plan.review ?? NO_CHANGES },
      { fingerprint: this.planRuns.identify(plan, result).fingerprint, changes: result.review },
    );
  }
}
