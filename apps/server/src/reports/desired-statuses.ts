import type { PullProblem } from '#core/gate/blocker';
import type { HazardBlocker } from '#core/gate/hazards';
import { findGroundBlockers } from '#core/gate/order';
import { findPolicyBlockers } from '#core/gate/policies';
import { OPERATION_TITLES } from '#core/operation';
import type { PolicyStanding } from '#core/policy';
import { projectLabel, type ProjectRef } from '#core/project';
import type { CommitStatus } from '#forge/forge';
import { countsLine } from '#review/markdown/review-markdown';
import type { LinkTo } from '../common/console-links.js';
import { pullName } from '../common/pull-address.js';
import type { Wait } from '../locks/lock-rules.js';
import { isNarrowedByPull, isSettled, stands } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import { placeOf } from './text/plan-comment.js';

export interface StatusFacts {
  statusName: string;
  executableName: string;
  proposalId: string;
  linkTo: LinkTo;
  problem: PullProblem | null;
  wait: Wait | null;
  projects: {
    project: ProjectRef;
    plan: Plan | null;
    unresolved: boolean;
    /** Set if it is applied after the merge. `cleared`: the gate wants nothing else. */
    afterMerge?: 'cleared' | 'blocked';
    /** The hazards that hold back a plan without changes. */
    holds?: HazardBlocker[];
    /** Null or absent if the plan was not checked against today's policies. */
    policies?: PolicyStanding[] | null;
  }[];
  checksPolicies?: boolean;
  hooks?: CommitStatus[];
  /** The contexts already on this commit. Forges cannot remove a status, only overwrite it. */
  sentContexts: ReadonlySet<string>;
}

type Verdict = Pick<CommitStatus, 'state' | 'description'>;

const pending = (description: string): Verdict => ({ state: 'pending', description });
const success = (description: string): Verdict => ({ state: 'success', description });
const failure = (description: string): Verdict => ({ state: 'failure', description });

const PLANNING = pending('Plan in progress...');
const CHECKING = pending('Policy_check in progress...');
const APPLYING = pending('Apply in progress...');

const PROBLEMS: Record<Exclude<PullProblem['kind'], 'hooks-pending'>, string> = {
  'hook-failed': 'Plan failed: a pre-workflow hook failed.',
  conflict: 'Plan failed: the pull conflicts with its base.',
  'merge-lost': 'Plan failed: the base branch does not have the merge.',
  'bad-config': 'Plan failed: the configuration is invalid.',
  fork: 'Plan failed: pulls from forks are not allowed.',
  'ignored-branch': 'Plan failed: this base branch is not planned.',
};

/** In the order in which to send them: a summary turns pending first, and passes or fails last. */
export function desiredStatuses(facts: StatusFacts): CommitStatus[] {
  const { statusName, sentContexts, linkTo } = facts;
  const pullUrl = linkTo('pulls', facts.proposalId);
  const perProject: CommitStatus[] = [...(facts.hooks ?? [])];
  for (const { project, plan, policies, holds = [] } of facts.projects) {
    const label = projectLabel(project);
    const targetUrl = plan ? linkTo('plans', plan.id) : pullUrl;
    perProject.push({
      context: `${statusName}/plan: ${label}`,
      targetUrl,
      ...planVerdict(plan, facts),
    });
    if (facts.checksPolicies) {
      const verdict = policyVerdict(plan, policies, facts);
      perProject.push({ context: `${statusName}/policy_check: ${label}`, targetUrl, ...verdict });
    }
    const context = `${statusName}/apply: ${label}`;
    const sentBefore = isSettled(plan) ? success('No changes.') : pending('Not applied.');
    const verdict =
      applyVerdict(plan) ?? holdVerdict(holds) ?? (sentContexts.has(context) ? sentBefore : null);
    if (verdict) perProject.push({ context, targetUrl, ...verdict });
  }
  const summaries = [
    { context: `${statusName}/apply`, targetUrl: pullUrl, ...applySummary(facts) },
    ...(facts.checksPolicies
      ? [{ context: `${statusName}/policy_check`, targetUrl: pullUrl, ...policySummary(facts) }]
      : []),
    { context: `${statusName}/plan`, targetUrl: pullUrl, ...planSummary(facts) },
  ];
  const current = new Set([...perProject, ...summaries].map(({ context }) => context));
  const leftOver = [...sentContexts].filter((context) => !current.has(context));
  return [
    ...summaries.filter(({ state }) => state === 'pending'),
    ...perProject,
    ...leftOver.map((context) => ({ context, ...success('No longer part of this pull.') })),
    ...summaries.filter(({ state }) => state !== 'pending'),
  ];
}

/** Nothing is green that another pull with the same head still needs to hold it back. */
export function heldBackBy(
  own: CommitStatus[],
  otherPull: number,
  others: CommitStatus[],
): CommitStatus[] {
  return own.map((status) => {
    const other = others.find(({ context }) => context === status.context);
    if (status.state !== 'success' || !other || other.state === 'success') return status;
    return { ...other, description: `#${otherPull} has this head too: ${other.description}` };
  });
}

function waiting({ behind, deadlockWith }: Wait): Verdict {
  if (deadlockWith !== null)
    return pending(`This pull and ${pullName(deadlockWith)} wait for each other's locks.`);
  return pending(
    `Waiting for a lock held by ${pullName(behind[0]?.holder ?? 0)}; number ${placeOf({ behind })} in line.`,
  );
}

function planVerdict(plan: Plan | null, { executableName, wait }: StatusFacts): Verdict {
  const remedy = `Comment "${executableName} plan".`;
  if (!plan) return pending(`Not planned. ${remedy}`);
  if (!stands(plan)) return pending(`Plan discarded. ${remedy}`);
  if (plan.status === 'cancelled') return pending(`Plan cancelled. ${remedy}`);
  // Reviews count only from publication on, so the status must not invite them earlier.
  if (plan.commentId === null && plan.voidedBy === null) return PLANNING;
  if (plan.preview) return wait ? waiting(wait) : PLANNING;
  if (!plan.counts) return failure('Plan failed.');
  if (plan.status === 'no-changes') return success('No changes.');
  if (plan.operation && plan.voidedBy === null)
    return success(`${OPERATION_TITLES[plan.operation.kind]} previewed. A plan follows its apply.`);
  return plan.voidedBy === 'expired'
    ? pending(`Plan expired. ${remedy}`)
    : success(countsLine(plan.counts));
}

function shareOf(verdicts: Verdict[], state: Verdict['state']): string {
  return `${verdicts.filter((verdict) => verdict.state === state).length}/${verdicts.length}`;
}

function planSummary(facts: StatusFacts): Verdict {
  if (facts.problem?.kind === 'hooks-pending')
    return facts.problem.needsWriter ? planVerdict(null, facts) : PLANNING;
  if (facts.problem) return failure(PROBLEMS[facts.problem.kind]);
  const verdicts = facts.projects.map(({ plan }) => planVerdict(plan, facts));
  if (verdicts.includes(PLANNING)) return PLANNING;
  if (facts.wait) return waiting(facts.wait);
  if (verdicts.some(({ state }) => state === 'failure'))
    return failure(`${shareOf(verdicts, 'failure')} projects failed to plan.`);
  return verdicts.every(({ state }) => state === 'success')
    ? success(`${shareOf(verdicts, 'success')} projects planned successfully.`)
    : pending(
        `${shareOf(verdicts, 'success')} projects planned. Comment "${facts.executableName} plan".`,
      );
}

function policyVerdict(
  plan: Plan | null,
  standings: PolicyStanding[] | null | undefined,
  facts: StatusFacts,
): Verdict {
  if (planVerdict(plan, facts) === PLANNING) return CHECKING;
  // The gate let it through, and its apply has spent the approvals.
  if (plan?.status === 'spent' && stands(plan)) return success('Policies passed or were approved.');
  if (!plan || !stands(plan) || !standings)
    return pending(`Not checked. Comment "${facts.executableName} plan".`);
  if (standings.length === 0) return success('No policies apply.');
  const blockers = findPolicyBlockers(standings);
  if (blockers.some(({ kind }) => kind === 'policy-error'))
    return failure('A policy set could not run.');
  if (blockers.length > 0)
    return failure(`${blockers.length}/${standings.length} policy sets failed.`);
  const allPassed = standings.every(({ outcome }) => outcome === 'passed');
  return success(allPassed ? 'Policies passed.' : 'Policies passed or were approved.');
}

function policySummary(facts: StatusFacts): Verdict {
  if (facts.problem) return pending('Nothing can be checked until the pull can be planned.');
  const verdicts = facts.projects.map(({ plan, policies }) => policyVerdict(plan, policies, facts));
  if (verdicts.includes(CHECKING)) return CHECKING;
  if (verdicts.some(({ state }) => state === 'failure'))
    return failure(`${shareOf(verdicts, 'failure')} projects failed policy checks.`);
  const checked = `${shareOf(verdicts, 'success')} projects had policies checked successfully.`;
  return verdicts.every(({ state }) => state === 'success') ? success(checked) : pending(checked);
}

function applyVerdict(plan: Plan | null): Verdict | null {
  if (plan?.status !== 'spent' || !stands(plan)) return null;
  if (!plan.apply) return APPLYING;
  if (plan.apply.outcome === 'applied') return plan.operation ? null : success('Apply succeeded.');
  return failure(plan.apply.outcome === 'unknown' ? 'Apply outcome unknown.' : 'Apply failed.');
}

function holdVerdict(holds: HazardBlocker[]): Verdict | null {
  if (holds.some(({ kind }) => kind === 'hazard-blocked')) return failure('A hazard is blocked.');
  return holds.length > 0 ? pending('A hazard has to be accepted.') : null;
}

function applySummary({ projects, problem, wait }: StatusFacts): Verdict {
  const verdicts = projects.map(({ plan }) => applyVerdict(plan));
  if (verdicts.includes(APPLYING)) return APPLYING;
  const total = projects.length;
  const failed = verdicts.filter((verdict) => verdict?.state === 'failure').length;
  if (failed > 0) return failure(`${failed}/${total} projects failed to apply.`);
  if (problem) return pending('Nothing can be applied until the pull can be planned.');
  const held = holdVerdict(projects.flatMap(({ holds = [] }) => holds));
  if (held) return held;
  const grounds = projects.flatMap(({ plan }) =>
    plan?.status === 'ready' ? findGroundBlockers(plan) : [],
  );
  if (grounds.some(({ kind }) => kind === 'directory-deleted'))
    return pending('A deleted directory has to be destroyed or abandoned.');

  if (projects.some(({ plan }) => plan && isNarrowedByPull(plan)))
    return pending("This pull's workflow plans only a part. Remove its -target or the like.");
  const settled = projects.filter(({ plan, unresolved }) => isSettled(plan) && !unresolved);
  const unchanged = settled.filter(({ plan }) => plan?.status === 'no-changes').length;
  const applied = `${settled.length - unchanged}/${total} projects applied`;
  const note = unchanged > 0 ? ` (${unchanged} up to date)` : '';
  const later = projects.filter((one) => one.afterMerge && !settled.includes(one));
  if (later.length > 0 && settled.length + later.length === total) {
    const cleared = later.filter(({ afterMerge }) => afterMerge === 'cleared').length;
    const share = `${cleared}/${later.length} projects approved`;
    return cleared === later.length && !wait
      ? success(`${share}, to be applied after the merge.`)
      : pending(`${share} and ready to be applied after the merge.`);
  }
  if (settled.length < total) return pending(`${applied}${note}.`);
  if (total > 0 && unchanged === total) return success(`${total}/${total} projects up to date.`);
  return success(`${applied} successfully${note}.`);
}
