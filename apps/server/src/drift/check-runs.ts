import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { HooksResult } from '#core/hooks';
import { repoNameOf } from '#core/repo-name';
import type { PlanResult, PlanRunSpec } from '#core/run-gateway';
import { newSealKey } from '#seal/cipher';
import { SYSTEM } from '../audit/audit-event.js';
import { ownedBy } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { repositoryUrl } from '../drift-fixes/fix-pull.js';
import { initAccessFor } from '../planning/module-access.js';
import { PlanPhase, type Claimer, type PlanPhaseKind } from '../planning/plan-phase.js';
import { ProjectConfig } from '../planning/project-config.js';
import { RunSpecs } from '../planning/run-specs.js';
import { Plan } from '../plans/plan.entity.js';
import { Repositories } from '../repositories/repositories.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { Leases } from '../runs/leases.js';
import type { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';
import { Checks, driftSubject } from './checks.js';
import { DriftCheck } from './drift.entities.js';
import { hasMoved, readApplied, standingOf } from './project-history.js';
import { judge } from './verdict.js';

/** A check's run from its claim to its end. It takes no lock and leaves no plan. */
@Injectable()
export class CheckRuns implements PlanPhaseKind, OnModuleInit {
  readonly activity = 'checking this project';

  constructor(
    private readonly planPhase: PlanPhase,
    private readonly repositories: Repositories,
    private readonly config: ProjectConfig,
    private readonly specs: RunSpecs,
    private readonly leases: Leases,
    private readonly runs: Runs,
    private readonly runTokens: RunTokens,
    private readonly checks: Checks,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.planPhase.register('drift', this);
  }

  async planOf(tx: Transaction, run: Run): Promise<Plan> {
    const { check, project, setup, commitSha, branch } = await startedCheck(tx, run);
    const { engine, overrides, managedState } = setup;
    return tx.create(Plan, {
      ...ownedBy(run),
      ...project,
      id: check.id,
      projectKey: check.projectKey,
      commitSha,
      baseSha: commitSha,
      basis: { headSha: commitSha, baseBranch: branch },
      engine,
      overrides,
      managedState,
    });
  }

  async describe(tx: Transaction, run: Run) {
    const { check, project } = await startedCheck(tx, run);
    return { project, subject: driftSubject(check) };
  }

  async prepare(plan: Plan): Promise<Claimer> {
    const { settings } = this.runtime;
    const access = await initAccessFor(settings, this.repositories.find(plan.repoId));
    return async (tx, run, nodeId): Promise<PlanRunSpec | null> => {
      const lease = await this.leases.take(tx, run, nodeId);
      if (!lease) return null;
      await tx.update(DriftCheck, plan.id, { status: 'running' });
      const claim = { run, plan, lease, pull: this.asPull(plan) };
      return {
        ...(await this.specs.build(tx, claim, this.config.settingsOf(plan.repoId, plan))),
        ...access,
        phase: 'plan',
        check: true,
        findsDrift: true,
        workspaceId: `drift-${run.id}`,
        // For a custom step that passes `$COMMENT_ARGS` on. The last one wins.
        args: ['-refresh=true'],
        varFileDirs: settings.commentRules.varFileDirs,
        sourceChanges: null,
        bundleKey: newSealKey('nothing is kept'),
      };
    };
  }

  async finish(tx: Transaction, run: Run, result: PlanResult | HooksResult): Promise<void> {
    const { check, setup } = await startedCheck(tx, run);
    const before = { stateVersion: check.stateVersion, appliedPlanIds: setup.appliedPlanIds };
    const raced = hasMoved(before, await standingOf(tx, check));
    const applied = await readApplied(tx, setup.appliedPlanIds);
    await this.checks.end(tx, check, judge({ result, raced, applied }));
    await this.runTokens.revoke(tx, run.id);
    await this.runs.end(tx, run, result.outcome);
  }

  /** For custom steps: the branch is both head and base, and the address is the repository's. */
  private asPull({ repoId, number, basis: { headSha, baseBranch } }: Plan) {
    const headRepo = repoNameOf(repoId);
    const url = repositoryUrl(this.runtime.settings, repoId);
    const author = SYSTEM.actor;
    return { number, url, author, baseBranch, headRepo, headBranch: baseBranch, headSha };
  }
}

async function startedCheck(tx: Transaction, run: Run) {
  const check = await tx.findOneByOrFail(DriftCheck, { runId: run.id });
  const { project, setup, commitSha, branch } = check;
  if (!project || !setup || !commitSha || !branch) throw new Error(`Run ${run.id} has no setup.`);
  return { check, project, setup, commitSha, branch };
}
