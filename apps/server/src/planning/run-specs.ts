import { Injectable } from '@nestjs/common';
import { credentialReferences } from '#config/repos/credentials';
import type { ProjectSettings } from '#config/settings';
import { digestOf } from '#core/digest';
import { stateOperationOf } from '#core/operation';
import { refOf } from '#core/project';
import { repoNameOf } from '#core/repo-name';
import type { Lease, PullContext } from '#core/run-gateway';
import type { Origin } from '../audit/audit-event.js';
import { isDriftFix } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { repositoryUrl } from '../drift-fixes/fix-pull.js';
import { IdentityIssuer } from '../identity/identity-issuer.js';
import type { Plan } from '../plans/plan.entity.js';
import { Proposals } from '../proposals/proposals.js';
import { Batch } from '../runs/batch.entity.js';
import type { Run } from '../runs/run.entity.js';
import { StateAccess } from '../state/state-access.js';

/** For a run that has no proposal. */
type PullFacts = Omit<PullContext, 'baseRepo'>;

export function actorOf(origin: Origin, pullAuthor: string): string {
  return origin.source === 'system' ? pullAuthor : origin.actor;
}

/** A run's specification is put together as it is claimed, and never stored. */
@Injectable()
export class RunSpecs {
  constructor(
    private readonly proposals: Proposals,
    private readonly stateAccess: StateAccess,
    private readonly issuer: IdentityIssuer,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** The part that both phases have. */
  async build(
    tx: Transaction,
    claim: { run: Run; plan: Plan; lease: Lease; approvers?: string[]; pull?: PullFacts },
    settings: ProjectSettings,
  ) {
    const { run, plan, lease, approvers = [] } = claim;
    if (!plan.engine) throw new Error(`Plan ${plan.id} has no engine.`);
    const {
      number,
      url: ownUrl,
      author,
      baseBranch,
      headRepo,
      headBranch,
      headSha,
    } = claim.pull ?? (await this.proposals.get(tx, plan));
    // A worker reads the forge's host from it, which is part of where some states lie.
    const url = isDriftFix(plan) ? repositoryUrl(this.runtime.settings, plan.repoId) : ownUrl;
    const baseRepo = repoNameOf(plan.repoId);
    const { origin } = await tx.findOneByOrFail(Batch, { id: run.batchId });
    const actor = actorOf(origin, author);
    const who = { runId: run.id, phase: run.phase, plan, actor, approvers };
    return {
      lease,
      project: refOf(plan),
      pull: { number, url, author, baseRepo, baseBranch, headRepo, headBranch, headSha },
      actor,
      commitSha: plan.commitSha,
      workspaceId: digestOf([plan.proposalId, refOf(plan)]).slice(0, 24),
      engine: plan.engine,
      workflow: settings.workflow,
      sources: settings.sources,
      operation: stateOperationOf(plan.operation) ?? undefined,
      unverifiedApply: settings.unverifiedApply,
      credentials: settings.credentials[run.phase],
      identity: await this.issuer.issue(tx, who, settings.credentials),
      withheld: credentialReferences(this.runtime.settings.repoConfig),
      managedState: plan.managedState ? await this.stateAccess.grant(tx, run, plan) : null,
      network: settings.network,
      timeoutMs: this.runtime.settings.runTimeoutMs[run.phase],
    };
  }
}
