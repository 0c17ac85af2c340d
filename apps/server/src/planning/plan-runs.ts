import { Injectable, type OnModuleInit } from '@nestjs/common';
import { tallyFindings } from '#core/hazard';
import type { Operation } from '#core/operation';
import type { HooksResult } from '#core/hooks';
import { refOf } from '#core/project';
import type { Lease, PlanResult, PlanRunSpec } from '#core/run-gateway';
import { SYSTEM, WORKER } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { bundleOf, planSubject } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { readPolicySets } from '../policies/read-policy-sets.js';
import { Repositories } from '../repositories/repositories.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { Leases } from '../runs/leases.js';
import type { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';
import { stateKeyOf } from '../state/state-access.js';
import { StateExits } from '../state/state-exits.js';
import { Installation } from '../vault/installation.js';
import { Vault } from '../vault/vault.js';
import { fingerprintParts } from './fingerprint.js';
import { initAccessFor } from './module-access.js';
import { PlanPhase, type Claimer, type PlanPhaseKind } from './plan-phase.js';
import { PlanRequirements } from './plan-requirements.js';
import { Planner } from './planner.js';
import { ProjectConfig } from './project-config.js';
import { RecoveryInputs } from './recovery-inputs.js';
import { Removals } from './removals.js';
import { RunSpecs } from './run-specs.js';
import { SourceReview } from './source-review.js';

type Planned = Extract<PlanResult, { review: unknown }>;

type Prepared = Pick<
  PlanRunSpec,
  'sourceChanges' | 'initAccess' | 'policies' | 'recovery' | 'stateToCarry'
>;

/** A plan run from its claim to its end. */
@Injectable()
export class PlanRuns implements PlanPhaseKind, OnModuleInit {
  readonly activity = 'planning this project';

  constructor(
    private readonly phase: PlanPhase,
    private readonly requirements: PlanRequirements,
    private readonly plans: Plans,
    private readonly runs: Runs,
    private readonly leases: Leases,
    private readonly runTokens: RunTokens,
    private readonly specs: RunSpecs,
    private readonly config: ProjectConfig,
    private readonly planner: Planner,
    private readonly repositories: Repositories,
    private readonly removals: Removals,
    private readonly recoveryInputs: RecoveryInputs,
    private readonly stateExits: StateExits,
    private readonly sourceReview: SourceReview,
    private readonly vault: Vault,
    private readonly installation: Installation,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.phase.register('plan', this);
  }

  planOf(tx: Transaction, run: Run): Promise<Plan> {
    return this.plans.get(tx, run.planId);
  }

  async describe(tx: Transaction, run: Run) {
    const plan = await this.planOf(tx, run);
    return { project: refOf(plan), subject: planSubject(plan, run.id) };
  }

  async prepare(plan: Plan): Promise<Claimer> {
    await this.requirements.assertMet(plan);
    const { policies } = this.config.settingsOf(plan.repoId, plan);
    const prepared = {
      ...(await initAccessFor(this.runtime.settings, this.repositories.find(plan.repoId))),
      recovery: await this.recoveryInputs.of(plan),
      stateToCarry: await this.stateExits.toCarry(plan),
      sourceChanges: await this.sourceReview.of(plan),
      ...(policies && { policies: await readPolicySets(policies) }),
    };
    return (tx, run, nodeId) => this.claim(tx, run, nodeId, prepared);
  }

  private async claim(
    tx: Transaction,
    run: Run,
    nodeId: string,
    prepared: Prepared,
  ): Promise<PlanRunSpec | null> {
    const lease = await this.leases.take(tx, run, nodeId);
    if (!lease) return null;
    const plan = await this.plans.get(tx, run.planId);
    const settings = this.config.settingsOf(plan.repoId, plan);
    // The server may have restarted with another config since the plan was asked for.
    const basis = { ...plan.basis, configDigest: this.config.digest(settings, plan) };
    await tx.update(Plan, plan.id, { basis });
    return {
      ...(await this.specOf(tx, { run, plan, lease })),
      ...(plan.stateHome?.rename && !plan.removal && { applyEvenIfUnchanged: true }),
      ...prepared,
      bundleKey: await this.vault.createKey(tx, bundleOf(plan)),
    };
  }

  /** What has to be alike for two runs to make the same plan. */
  async specOf(tx: Transaction, claim: { run: Run; plan: Plan; lease: Lease }) {
    const { plan } = claim;
    return {
      ...(await this.specs.build(tx, claim, this.config.settingsOf(plan.repoId, plan))),
      phase: 'plan' as const,
      args: plan.args,
      varFileDirs: this.runtime.settings.commentRules.varFileDirs,
      ...(plan.removal && { removal: true as const, args: [...plan.args, '-destroy'] }),
    };
  }

  async finish(tx: Transaction, run: Run, result: PlanResult | HooksResult): Promise<void> {
    if (result.outcome === 'hooks-ran') throw new Error(`Run ${run.id} has no hooks.`);
    const plan = await this.plans.get(tx, run.planId);
    const outcome =
      'review' in result
        ? await this.judge(tx, plan, result)
        : ({ status: 'failed', failure: explainFailure(result) } as const);
    await tx.update(Plan, plan.id, outcome);
    Object.assign(plan, outcome);
    await this.audit.record(tx, {
      ...WORKER,
      action: 'plan.finish',
      outcome: result.outcome,
      subject: planSubject(plan, run.id),
      details: {
        operation: plan.operation ?? undefined,
        counts: plan.counts,
        hazards: plan.hazards,
        policies: plan.policies?.map((one) => ({ set: one.set, outcome: one.outcome })),
        fingerprint: plan.fingerprint,
        engine: plan.engine,
        checkout: plan.commitSha,
        preview: plan.preview,
        verified: plan.verified,
        sandbox: this.runtime.settings.execution.sandbox,
      },
    });
    if (plan.status !== 'ready') await this.vault.destroy(tx, bundleOf(plan).id);
    await this.runTokens.revoke(tx, run.id);
    await this.removals.recogniseMoves(tx, plan);
    await this.runs.end(tx, run, result.outcome);
    if (plan.status === 'failed') await this.planner.settleLocks(tx, plan);
  }

  async expireOverdue(tx: Transaction): Promise<void> {
    for (const plan of await this.plans.listOverdue(tx)) {
      await this.plans.void(tx, plan, 'expired', SYSTEM);
      await this.planner.settleLocks(tx, plan);
    }
  }

  private async judge(tx: Transaction, plan: Plan, result: Planned) {
    const outcome = this.success(plan, result);
    if (!plan.removal || outcome.status !== 'no-changes') return outcome;
    const failure = await this.removals.whyDoubtEmpty(tx, plan, outcome.state);
    return failure === null ? outcome : ({ status: 'failed', failure } as const);
  }

  identify(plan: Plan, result: Planned) {
    // All managed states share one address, so the worker cannot tell them apart.
    const location = plan.managedState ? stateKeyOf(plan) : result.state.locationDigest;
    const state = {
      ...result.state,
      locationDigest: this.installation.keyedDigest(location),
      renamedFrom: plan.stateHome?.rename?.from,
      ...(result.carriesVersion !== undefined && { movesOut: true as const }),
    };
    const { workflow } = this.config.settingsOf(plan.repoId, plan);
    const parts = fingerprintParts(plan, { workflow, state, contentDigest: result.contentDigest });
    return { state, fingerprint: this.installation.keyedDigest(parts) };
  }

  private success(plan: Plan, result: Planned) {
    return {
      status: result.outcome === 'changes' ? 'ready' : 'no-changes',
      operation: proposedBy(result) ?? plan.operation,
      review: result.review,
      counts: result.review.counts,
      hazards: result.review.findings ? tallyFindings(result.review.findings) : null,
      policies: result.policies ?? null,
      ...this.identify(plan, result),
      verified: result.verified,
      mocked: result.mocked?.length ? result.mocked : null,
      expiresAt: this.runtime.now() + this.runtime.settings.planTtlMs,
    } as const;
  }
}

/** What the run offers in place of a plan. */
function proposedBy(result: Planned): Operation | null {
  if (result.createsWorkspace) return { kind: 'create-workspace' };
  const version = result.carriesVersion;
  return version ? { kind: 'state-push', source: { kind: 'managed', version } } : null;
}

function explainFailure({ outcome, output }: Extract<PlanResult, { output: string }>): string {
  const remedy = "If it needs longer, raise the server's --run-timeout.";
  return outcome === 'timed-out' ? `${output.trimEnd()}\n${remedy}` : output;
}
