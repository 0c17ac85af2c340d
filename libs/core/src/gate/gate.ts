import type { Severities } from '../hazard.js';
import { isRecovery, type Operation } from '../operation.js';
import type { PolicyStanding } from '../policy.js';
import type { StateLocation } from '../run-gateway.js';
import type { ApplySummary, PlanStatus, VoidReason } from '../states.js';
import type { ApprovalTally } from './approvals.js';
import type { Blocker, PullProblem, Unresolved } from './blocker.js';
import { cures } from './cures.js';
import { findHazardBlockers, type ReviewedPlan } from './hazards.js';
import { findGroundBlockers, type GroundedPlan, type OrderBlocker } from './order.js';
import { findPolicyBlockers } from './policies.js';
import { findStaleness, type PlanBasis } from './staleness.js';
import { findStateRisk, type StateHistory } from './state-safety.js';
import type { WorldVerdict } from './world.js';

export interface GatePlan extends ReviewedPlan, GroundedPlan {
  status: PlanStatus;
  voidedBy: VoidReason | null;
  preview: boolean;
  basis: PlanBasis;
  /** The comment that published it. */
  commentId: number | null;
  expiresAt: number | null;
  state: StateLocation | null;
  apply: ApplySummary | null;
  operation?: Operation | null;
}

export interface GateFacts {
  now: number;
  request: {
    actorCanWrite: boolean;
    commentId: number;
    /** Another request for this plan is waiting for a worker. */
    alreadyQueued: boolean;
    /** When everything is to be applied: the other projects that have no usable plan. */
    othersNotReady: string[];
    /** At a request: the plans that the same command applies first. */
    ahead?: string[];
    /** At a claim: the command's batch. */
    batchId?: string;
    /** At a claim: what `verify_before_apply` has found. */
    world?: WorldVerdict | null;
  };
  pull: {
    /** Also if it is merged and still awaits its apply. */
    open: boolean;
    /** This write has to wait for the merge. */
    mustMergeFirst?: boolean;
    baseBranch: string;
    baseMayBeApplied: boolean;
    problem: PullProblem | null;
    /** Empty unless the project has to be mergeable. */
    mergeObstacles: string[];
  };
  plan: GatePlan | null;
  /** What a plan made now would rest on; null without a plan, or if the pull is closed or has a problem. */
  current: PlanBasis | null;
  requiredApprovals: number;
  approvals: ApprovalTally;
  severities: Severities;
  /** Empty if the project has no policies; null if the plan was not checked against them. */
  policies: PolicyStanding[] | null;
  /** `held` also if the project needs no lock yet. `applying`: the holder has only a running apply. */
  lock: { held: boolean; holder: number | null; applying?: true; merged?: true };
  pendingDependencies: string[];
  /** What else has to come before it. */
  outOfTurn?: OrderBlocker[];
  freeze: { by: string; reason: string } | null;
  unresolved: Unresolved | null;
  /** Other applies that are at work on the project or its state. */
  liveApplies?: { runId: string; isOperation: boolean }[];
  stateHistory: StateHistory;
}

/** The one decision on whether a write may start: it may if this returns nothing. */
export function findBlockers(facts: GateFacts): Blocker[] {
  const blockers = [...requestBlockers(facts), ...pullBlockers(facts)];
  if (facts.freeze)
    blockers.push({ kind: 'frozen', by: facts.freeze.by, reason: facts.freeze.reason });
  if (facts.unresolved && !cures(facts.plan?.operation, facts.unresolved))
    blockers.push({ kind: 'unresolved', ...facts.unresolved });
  const { plan } = facts;
  if (!plan) return [...blockers, { kind: 'no-plan' }];
  // Nothing else can make such a plan usable, so its approvals and locks would only be noise.
  const unusable = whyUnusable(plan);
  if (unusable) return [...blockers, unusable];
  return [...blockers, ...readinessBlockers(facts, plan), ...trustBlockers(facts, plan)];
}

function requestBlockers({ request }: GateFacts): Blocker[] {
  const blockers: Blocker[] = [];
  if (!request.actorCanWrite) blockers.push({ kind: 'actor-not-allowed' });
  if (request.alreadyQueued) blockers.push({ kind: 'apply-queued' });
  if (request.world && request.world.kind !== 'same') blockers.push(request.world);
  if (request.othersNotReady.length > 0) {
    blockers.push({ kind: 'others-not-ready', projects: request.othersNotReady });
  }
  return blockers;
}

function pullBlockers({ pull, plan, current }: GateFacts): Blocker[] {
  const blockers: Blocker[] = [];
  if (!pull.open) blockers.push({ kind: 'pull-closed' });
  else if (pull.problem) blockers.push({ kind: 'pull-problem', problem: pull.problem });
  else if (plan && !current) blockers.push({ kind: 'unreadable', message: "the project's inputs" });
  if (pull.mustMergeFirst) blockers.push({ kind: 'applies-after-merge' });
  if (!pull.baseMayBeApplied) {
    blockers.push({ kind: 'branch-not-allowed', baseBranch: pull.baseBranch });
  }
  if (pull.mergeObstacles.length > 0) {
    blockers.push({ kind: 'not-mergeable', obstacles: pull.mergeObstacles });
  }
  return blockers;
}

function whyUnusable(plan: GatePlan): Blocker | null {
  if (plan.voidedBy && plan.voidedBy !== 'expired') {
    return { kind: 'plan-void', reason: plan.voidedBy };
  }
  if (plan.status === 'spent') return { kind: 'plan-spent', apply: plan.apply };
  if (plan.status === 'failed' || plan.status === 'cancelled') return { kind: 'plan-failed' };
  if (plan.status === 'no-changes') return { kind: 'no-changes' };
  return plan.status === 'planning' || plan.commentId === null ? { kind: 'planning' } : null;
}

function readinessBlockers(facts: GateFacts, plan: GatePlan): Blocker[] {
  const blockers: Blocker[] = facts.current ? findStaleness(plan.basis, facts.current) : [];
  if (plan.voidedBy === 'expired' || facts.now >= (plan.expiresAt ?? 0)) {
    blockers.push({ kind: 'plan-expired' });
  }
  // Whoever asked cannot have seen a plan that was published after their comment.
  if (facts.request.commentId < (plan.commentId ?? Infinity)) {
    blockers.push({ kind: 'plan-after-command' });
  }
  const { held, ...lock } = facts.lock;
  if (!held) blockers.push({ kind: 'lock-not-held', ...lock });
  // Two saved plans are kept apart by the engine's lock and serial, which an operation goes around.
  const live = facts.liveApplies?.find(({ isOperation }) => isOperation || plan.operation);
  if (live && !lock.applying) blockers.push({ kind: 'state-in-use', runId: live.runId });
  if (plan.preview) blockers.push({ kind: 'preview' });
  // It applies none of the pull's code, so it has no place in the pull's order.
  if (isRecovery(plan.operation)) return blockers;
  for (const project of facts.pendingDependencies) {
    blockers.push({ kind: 'dependency-pending', project });
  }
  return [...blockers, ...(facts.outOfTurn ?? []), ...findGroundBlockers(plan)];
}

function trustBlockers(facts: GateFacts, plan: GatePlan): Blocker[] {
  const blockers: Blocker[] = [];
  const { approvers, accepted, discounted } = facts.approvals;
  if (approvers.length < facts.requiredApprovals) {
    blockers.push({
      kind: 'not-approved',
      required: facts.requiredApprovals,
      approvers,
      discounted,
    });
  }
  blockers.push(...findHazardBlockers(plan, facts.severities, accepted));
  blockers.push(...findPolicyBlockers(facts.policies));
  if (!plan.state) return [...blockers, { kind: 'unreadable', message: "the plan's backend" }];
  const risk = findStateRisk(plan.state, facts.stateHistory);
  const riskAccepted = risk?.kind === 'state-moved' && accepted.includes('state-moved');
  if (risk && !riskAccepted) blockers.push(risk);
  return blockers;
}
