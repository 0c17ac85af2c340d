import { Injectable } from '@nestjs/common';
import { resolveHooks } from '#config/resolve-hooks';
import { digestOf } from '#core/digest';
import type { StateLocation } from '#core/run-gateway';
import { SYSTEM } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import { bundleOf, planSubject, stands } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Proposals } from '../proposals/proposals.js';
import type { PullView } from '../proposals/pull-reader.js';
import { Vault } from '../vault/vault.js';
import type { Survey, Target } from './survey.js';

const NO_COUNTS = { add: 0, change: 0, destroy: 0, import: 0, forget: 0 };

/** A state that was copied to another key keeps its lineage, and describes the same resources. */
function isSameState(one: StateLocation | null, other: StateLocation | null): boolean {
  if (!one || !other || one.throwAway || other.throwAway) return false;
  return (
    one.locationDigest === other.locationDigest || (!!one.lineage && one.lineage === other.lineage)
  );
}

function doubt(cause: string): string {
  return `The pull deletes this directory, and Planlock cannot tell what is left in its state: ${cause}. Bring the directory back and apply a plan with "-- -destroy" first, or abandon the state.`;
}

export function abandonmentBasis(view: PullView, survey: Survey, target: Target): string {
  const { interruptionId, pull } = view;
  return digestOf([interruptionId, pull.baseBranch, survey.found.diffDigest, target.inputsDigest]);
}

/** Decides what a deleted directory asks of its pull. */
@Injectable()
export class Removals {
  constructor(
    private readonly proposals: Proposals,
    private readonly plans: Plans,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** It cannot have a state, or its state was abandoned. */
  async asksNothing(tx: Transaction, view: PullView, survey: Survey, target: Target) {
    const { dir, workspace } = target.project;
    const wasApplied = await tx.existsBy(ProjectRecord, { repoId: view.repoId, dir, workspace });
    if (!wasApplied && !target.mayHaveBackend) return true;
    const basis = abandonmentBasis(view, survey, target);
    return ((await this.proposals.get(tx, view)).abandonments ?? []).some(
      (one) => one.complete && one.projectKey === target.projectKey && one.basis === basis,
    );
  }

  /** For a destroy plan that found nothing: why `state` may not be the project's. Null if it is. */
  async whyDoubtEmpty(tx: Transaction, plan: Plan, state: StateLocation): Promise<string | null> {
    const record = await tx.findOneBy(ProjectRecord, { key: plan.projectKey });
    if (record?.locationDigest) {
      return record.locationDigest === state.locationDigest
        ? null
        : doubt('the base branch leads to another state than the one last applied');
    }
    const pull = { repoId: plan.repoId, baseBranch: plan.basis.baseBranch };
    const hooks = resolveHooks(this.runtime.settings.repoConfig, pull, {
      when: 'pre',
      command: 'plan',
    });
    return hooks.length > 0 && (state.throwAway || plan.managedState)
      ? doubt("it has no backend without the pre-workflow hooks' files")
      : null;
  }

  /** After a plan has ended. Only `init` can tell that two directories use one state. */
  async recogniseMoves(tx: Transaction, pull: PullAddress): Promise<void> {
    const removal = { proposalId: proposalIdOf(pull), removal: IsSet() };
    // Few pulls delete a directory, and reading every plan after every plan is quadratic.
    if (!(await tx.existsBy(Plan, removal))) return;
    const plans = (await this.proposals.members(tx, pull)).flatMap(({ plan }) =>
      plan && stands(plan) ? plan : [],
    );
    for (const plan of plans) {
      if (!plan.removal || plan.operation) continue;
      const others = plans.filter((other) => !other.removal && other.state);
      const heir = others.find((other) => isSameState(plan.state, other.state));
      if (heir && plan.status === 'ready') await this.handOver(tx, plan, heir);
      else if (!heir && others.some(({ dir }) => dir === plan.removal?.movedTo))
        await this.plans.void(tx, plan, 'replaced', SYSTEM);
    }
  }

  /** Applying the destroy plan would destroy what the new directory manages. */
  private async handOver(tx: Transaction, plan: Plan, heir: Plan): Promise<void> {
    await tx.update(Plan, plan.id, {
      status: 'no-changes',
      removal: { resembles: plan.removal?.resembles ?? null, movedTo: heir.dir },
      counts: NO_COUNTS,
      hazards: {},
      review: { counts: NO_COUNTS, resources: [], outputs: [], findings: [], text: '' },
    });
    await this.vault.destroy(tx, bundleOf(plan).id);
    await this.audit.record(tx, {
      ...SYSTEM,
      action: 'project.move',
      outcome: 'ok',
      subject: planSubject(plan),
      details: { to: heir.dir },
    });
  }
}
