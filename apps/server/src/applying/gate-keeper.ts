import { Injectable } from '@nestjs/common';
import type { ProjectSettings } from '#config/settings';
import { tallyApprovals, type ApprovalTally, type Approver } from '#core/gate/approvals';
import type { Blocker } from '#core/gate/blocker';
import { findBlockers, type GateFacts } from '#core/gate/gate';
import { standingsOf, whyNoPolicyApprover } from '#core/gate/policies';
import { ruleOf, type PolicyRule, type PolicyStanding } from '#core/policy';
import { Approvals } from '../approvals/approvals.js';
import { ApproverReader } from '../approvals/approver-reader.js';
import {
  approvalPolicyOf,
  givenApprovals,
  usersWhoApproved,
} from '../approvals/given-approvals.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Freeze } from '../freeze/freeze.js';
import { LockReader } from '../locks/lock-reader.js';
import { mayApplyTo } from '../planning/merge-finder.js';
import { carriesThePull, isAfterMerge } from '../planning/merge-rules.js';
import { Planner } from '../planning/planner.js';
import { ProjectConfig } from '../planning/project-config.js';
import type { Target } from '../planning/survey.js';
import type { Surveyed } from '../planning/surveyor.js';
import type { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { PolicyApprovals } from '../policies/policy-approvals.js';
import { ProjectRecords, type KeyedProject } from '../projects/project-records.js';
import { Proposals } from '../proposals/proposals.js';
import { findUnresolvedUnderOtherName } from '../state/state-homes.js';
import { findTurn } from './apply-order.js';
import { readMergeObstacles } from '../proposals/merge-obstacles.js';
import { liveAppliesOn } from './live-applies.js';

/** The facts for one project that come from the forge and from git. */
export interface Evidence {
  view: Surveyed;
  project: KeyedProject;
  planId: string | null;
  settings: ProjectSettings;
  target: Target | null;
  approvers: Map<string, Approver>;
  /** Those who approved a policy set, as the forge sees them for that set's rule. */
  policyApprovers: { rule: PolicyRule; person: Approver }[];
  mergeObstacles: string[];
}

export interface Verdict {
  plan: Plan | null;
  blockers: Blocker[];
  approvals: ApprovalTally;
  /** Empty if the project has no policies, or the plan was not checked against them. */
  policies: PolicyStanding[];
}

/**
 * Collects the gate's facts in two steps: `gather` does the slow I/O, and `check` reads our own
 * records inside the transaction that acts on its verdict.
 */
@Injectable()
export class GateKeeper {
  constructor(
    private readonly database: Database,
    private readonly config: ProjectConfig,
    private readonly planner: Planner,
    private readonly plans: Plans,
    private readonly proposals: Proposals,
    private readonly projects: ProjectRecords,
    private readonly approvals: Approvals,
    private readonly approverReader: ApproverReader,
    private readonly policyApprovals: PolicyApprovals,
    private readonly locks: LockReader,
    private readonly freeze: Freeze,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async gather(view: Surveyed, project: KeyedProject, plan: Plan | null): Promise<Evidence> {
    const settings = this.config.settingsOf(view.repoId, plan ?? { ...project, overrides: null });
    const known = { view, project, planId: plan?.id ?? null, settings };
    const { survey } = view;
    if (!survey || !plan)
      return {
        ...known,
        target: null,
        approvers: new Map(),
        policyApprovers: [],
        mergeObstacles: [],
      };
    const recorded = await this.database.transaction((tx) => this.approvals.listFor(tx, plan));
    const approvers = new Map<string, Approver>();
    for (const user of usersWhoApproved(recorded, view.reviews)) {
      approvers.set(
        user,
        await this.approverReader.read(view, survey.found.baseSha, user, settings.approvals.teams),
      );
    }
    return {
      ...known,
      target: await survey.target(project, plan.args),
      approvers,
      policyApprovers: await this.readPolicyApprovers(view, survey.found.baseSha, plan, settings),
      mergeObstacles:
        settings.requireMergeable && !view.merge
          ? await readMergeObstacles(view, this.runtime.settings)
          : [],
    };
  }

  async check(
    tx: Transaction,
    evidence: Evidence,
    request: GateFacts['request'],
  ): Promise<Verdict> {
    const { view, project, target } = evidence;
    const plan = evidence.planId === null ? null : await this.plans.get(tx, evidence.planId);
    const policy = approvalPolicyOf(evidence.settings.approvals, plan);
    const given = plan
      ? givenApprovals(
          plan,
          await this.approvals.listFor(tx, plan),
          view.reviews,
          evidence.approvers,
        )
      : [];
    const approvals = tallyApprovals(given, policy);
    const policies = plan ? await this.policyStandings(tx, plan, evidence) : [];
    const isOpen = view.pull.state === 'open';
    const blockers = findBlockers({
      now: this.runtime.now(),
      request,
      pull: {
        // Until the merge is in our records, the plans are still those from before it.
        open: isOpen || Boolean(view.merge && (await this.proposals.find(tx, view))?.awaited),
        mustMergeFirst: isOpen && isAfterMerge(view, evidence.settings) && carriesThePull(plan),
        baseBranch: view.pull.baseBranch,
        baseMayBeApplied: mayApplyTo(this.runtime, view.repoId, view.pull),
        problem: view.problem,
        mergeObstacles: evidence.mergeObstacles,
      },
      plan,
      // Under `branch` checkout the plan has not seen the base, but the base still outdates it.
      current:
        target &&
        (await this.planner.basisOf(tx, view, {
          ...target,
          inputsDigest: target.mergedInputsDigest,
        })),
      requiredApprovals: policy.required,
      approvals,
      severities: evidence.settings.hazards,
      policies,
      lock: await this.locks.standingOf(tx, view, project, evidence.settings.lockMode),
      ...(await this.turnOf(tx, evidence, plan, request)),
      freeze: await this.freeze.find(tx),
      unresolved:
        (await this.projects.findUnresolved(tx, view.repoId, project)) ??
        (await findUnresolvedUnderOtherName(tx, plan)),
      liveApplies: plan ? await liveAppliesOn(tx, plan, this.runtime) : [],
      stateHistory: await this.projects.stateHistory(tx, project.projectKey, plan?.state ?? null),
    });
    return { plan, blockers, approvals, policies: policies ?? [] };
  }

  private async readPolicyApprovers(
    view: Surveyed,
    baseSha: string,
    plan: Plan,
    { policies }: ProjectSettings,
  ): Promise<Evidence['policyApprovers']> {
    if (!policies) return [];
    const given = await this.database.transaction((tx) => this.policyApprovals.listFor(tx, plan));
    const found: Evidence['policyApprovers'] = [];
    for (const { user, result } of given) {
      const rule = ruleOf(policies, result.set);
      found.push({ rule, person: await this.approverReader.read(view, baseSha, user, rule.teams) });
    }
    return found;
  }

  private async policyStandings(tx: Transaction, plan: Plan, evidence: Evidence) {
    const { policies } = evidence.settings;
    if (!policies) return [];
    const counting = evidence.policyApprovers.filter(
      ({ person, rule }) => whyNoPolicyApprover(person, rule, plan.shapedBy) === null,
    );
    return standingsOf(plan, policies, await this.policyApprovals.listFor(tx, plan), (user, rule) =>
      counting.some((one) => one.rule === rule && one.person.user === user),
    );
  }

  private async turnOf(
    tx: Transaction,
    evidence: Evidence,
    plan: Plan | null,
    request: GateFacts['request'],
  ) {
    const { view, target } = evidence;
    if (!view.survey || !target || !plan) return { pendingDependencies: [] };
    const keys = target.dependencies.map(({ projectKey }) => projectKey);
    const open = keys.length > 0 ? await this.projects.withOpenApply(tx, keys) : [];
    const members = () => this.proposals.members(tx, view);
    const turn = await findTurn(tx, { survey: view.survey, members, plan, request });
    const busy = target.dependencies.filter(({ projectKey }) => open.includes(projectKey));
    const pending = new Set([...turn.pendingDependencies, ...busy.map(({ name }) => name)]);
    return { ...turn, pendingDependencies: [...pending] };
  }
}
