import type { Discount } from '#core/gate/approvals';
import type { Blocker, PullProblem } from '#core/gate/blocker';
import { DEFAULT_WORKSPACE, type ProjectRef } from '#core/project';
import { quoteWord } from '#core/comment/shell-words';
import type { ApplySummary } from '#core/states';
import { isDriftFix, pullName } from '../../common/pull-address.js';
import { hookFailureText } from './hook-text.js';
import {
  bullets,
  code,
  counted,
  listed,
  listedOf,
  paragraphs,
  shortSha,
  type Say,
} from './markdown.js';
import { orderBlockerText } from './order-text.js';
import { worldText } from './world-text.js';
import { blockedAdvice } from './recovery-text.js';

export const DISCOUNTS: Record<Discount, string> = {
  bot: "it is from Planlock's own account",
  author: 'they are the author of this pull',
  pusher: 'they pushed changes to this pull',
  shaper: "they chose this plan's arguments, or asked for a project that the pull does not change",
  'not-a-writer': 'the forge does not show that they have write access',
  'not-in-team': 'they are in none of the teams that may approve this project',
  'requests-changes': 'they have requested changes',
  dismissed: 'it was dismissed',
  superseded: 'they have reviewed again since',
  'other-commit': 'the forge has it for another commit, whose plan was not this one',
  'other-plan': 'it was given before this plan was published, or was spent on an earlier apply',
};

const STATE_MOVES = {
  backend: 'This plan uses another backend than the one that the project was last applied to',
  lineage:
    'The state is not the one that the project was last applied to: it is empty or has another lineage',
  shared: 'Another project was last applied to this state',
};

const VOID_REASONS = {
  replaced: 'The plan was replaced by a newer one.',
  unlocked: 'The plan was discarded by an unlock.',
  restored: 'The plan was discarded when a backup was restored.',
  closed: 'The plan was discarded when the pull was closed.',
  left: 'The project is no longer part of this pull.',
};

export function problemText(problem: PullProblem, say: Say): string {
  switch (problem.kind) {
    case 'conflict':
      return `This pull conflicts with its base in ${listed(problem.files.map(code))}. Resolve the conflict and push.`;
    case 'bad-config':
      return paragraphs(
        'The configuration in this pull cannot be used. Fix it and push.',
        bullets(problem.message.split('\n')),
      );
    case 'hooks-pending':
      return problem.needsWriter
        ? `The pre-workflow hooks run this pull's code, so they wait until someone with write access comments ${say('plan')}.`
        : 'The pre-workflow hooks are still running. Ask again when they have ended.';
    case 'hook-failed':
      return hookFailureText(problem, `Push a fix, or comment ${say('plan')} to run it again.`);
    case 'fork':
      return `Pulls from forks are not planned. Push the branch to this repository, or start the server with ${code('--allow-fork-prs')} and comment ${say('plan')}.`;
    case 'merge-lost':
      return `This pull's merge cannot be found on its base branch, which may have been rewritten. Comment ${say('unlock')} to give it up, and make the change in a new pull.`;
    case 'ignored-branch':
      return `The server's ${code('branch')} setting leaves out this pull's base. Retarget the pull to have it planned.`;
  }
}

export function completedText({ completed, outcome }: ApplySummary): string {
  if (outcome === 'unknown') return 'What it changed is unknown.';
  const byAction = (['destroyed', 'created', 'updated', 'imported'] as const).flatMap((action) => {
    const addresses = completed
      .filter((step) => step.action === action)
      .map(({ address }) => code(address));
    return addresses.length > 0 ? `${action} ${listed(addresses)}` : [];
  });
  return byAction.length > 0 ? `It ${byAction.join('; ')}.` : 'It reported no finished change.';
}

function foundText({ rule, count, addresses }: Extract<Blocker, { rule: unknown }>): string {
  return `The plan has the hazard ${code(rule)} at ${listedOf(addresses.map(code), count)}.`;
}

/** What blocks, then the next step. */
export function blockerText(blocker: Blocker, project: ProjectRef, say: Say): string {
  const planAgain = `Comment ${say('plan', project)}.`;
  const awaitNewPlan = 'Read the new plan once it is there, then apply that.';
  switch (blocker.kind) {
    case 'actor-not-allowed':
      return '**Not allowed.** Whoever asked no longer has write access. Someone who has must ask.';
    case 'branch-not-allowed':
      return `**Not allowed.** Pulls into ${code(blocker.baseBranch)} are not applied. Retarget the pull to the default branch, or set ${code('branch')} in the server's repos.yaml.`;
    case 'not-approved':
      return [
        `**Not approved.** This plan has ${blocker.approvers.length} of ${counted(blocker.required, 'approval')} needed.`,
        ...blocker.discounted.map(
          ({ user, why }) => `The approval by ${code(user)} does not count: ${DISCOUNTS[why]}.`,
        ),
        `Ask someone with write access to approve the pull or to comment ${say('approve', project)}.`,
      ].join(' ');
    case 'hazard-not-accepted':
      return `**Not accepted.** ${foundText(blocker)} If that is meant, an approver comments ${say('approve', project, `--accept ${blocker.rule}`)}.`;
    case 'hazard-blocked':
      return `**Blocked.** ${foundText(blocker)} The server allows no such plan here. Change the code and push.`;
    case 'not-reviewed':
      return `**Not checked.** This plan was made before Planlock looked for hazards. ${planAgain} Approvals carry over if the new plan is the same.`;
    case 'policy-failed':
      return `**Policy failed.** The plan breaks the policy set ${code(blocker.set)}, and has ${blocker.approvers.length} of ${counted(blocker.required, 'approval')} needed from its owners. Change the code and push, or ask an owner to comment ${say('approve_policies', project, `--policy-set ${quoteWord(blocker.set)}`)}.`;
    case 'policy-error':
      return `**Not checked.** The policy set ${code(blocker.set)} could not run, and no approval makes up for that. Have the server's operator mend it, then comment ${say('plan', project)}.`;
    case 'policies-not-checked':
      return `**Not checked.** This plan was not checked against the server's policies. ${planAgain} Approvals carry over if the new plan is the same.`;
    case 'stale-head':
      return `**Stale.** The plan is for ${shortSha(blocker.plannedSha)}, but the head is now ${shortSha(blocker.headSha)}. ${awaitNewPlan}`;
    case 'stale-target':
      return `**Stale.** The pull was retargeted or closed after this plan. ${awaitNewPlan}`;
    case 'stale-base':
      return `**Stale.** The base branch has changed this project's inputs. Update the pull's branch from it, unless a new plan appears by itself.`;
    case 'stale-config':
      return `**Stale.** The workflow, rules or engine for this project changed after this plan. ${planAgain}`;
    case 'stale-state':
      return `**Stale.** The state was written after this plan. ${awaitNewPlan}`;
    case 'stale-world':
    case 'world-unchecked':
      return worldText(blocker, planAgain);
    case 'stale-dependency':
      return `**Stale.** It depends on ${code(blocker.project)}, which was applied after this plan. ${awaitNewPlan}`;
    case 'plan-expired':
      return `**Stale.** The plan has expired. ${planAgain} Approvals carry over if the new plan is the same.`;
    case 'dependency-pending':
      return `**Not ready.** It depends on ${code(blocker.project)}, which is not applied yet. After that, this project is planned again; apply the new plan.`;
    case 'dependant-pending':
    case 'earlier-group':
    case 'mock-outputs':
    case 'directory-deleted':
      return orderBlockerText(blocker, project, say);
    case 'frozen':
      return `**Not ready.** ${code(blocker.by)} has frozen all applies: ${code(blocker.reason)}. Apply again once an admin has lifted the freeze.`;
    case 'pull-closed':
      return '**Not ready.** The pull is closed. Reopen it, or open a new one.';
    case 'applies-after-merge':
      return `**Not yet.** This project is applied after the merge (${code('apply_when: after_merge')}). Have the plan approved, then merge the pull.`;
    case 'pull-problem':
      return `**Not ready.** ${problemText(blocker.problem, say)}`;
    case 'not-mergeable':
      return `**Not ready.** The pull has to be mergeable, but ${listed(blocker.obstacles)}. Mend that, then apply again.`;
    case 'no-plan':
      return `**Not ready.** There is no plan for this head. ${planAgain}`;
    case 'planning':
      return '**Not ready.** Planning is not finished. Wait for the plan, then apply it.';
    case 'plan-failed':
      return `**Not ready.** The plan failed or was cancelled. ${planAgain}`;
    case 'no-changes':
      return '**Not ready.** The plan has no changes, so there is nothing to apply.';
    case 'plan-void':
      return `**Not ready.** ${VOID_REASONS[blocker.reason]} ${blocker.reason === 'replaced' ? awaitNewPlan : planAgain}`;
    case 'plan-after-command':
      return `**Not ready.** This plan was published after the command was written. Read it, then comment ${say('apply', project)} again.`;
    case 'preview':
      return '**Not ready.** This plan is a preview, made without the lock. A real plan follows by itself when the lock is free.';
    case 'apply-queued':
      return '**Not ready.** An apply of this plan is already waiting for a worker. Wait for its result.';
    case 'plan-spent':
      return blocker.apply
        ? `**Not ready.** The plan is spent: a plan is applied at most once. ${completedText(blocker.apply)} Comment ${say('plan', project)} to see what is left.`
        : '**Not ready.** The plan is spent: it is being applied now. Wait for the result.';
    case 'others-not-ready':
      return `**Not ready.** Planning failed or is unfinished for ${listed(blocker.projects.map(code))}. Mend that, or apply only this project with ${say('apply', project)}.`;
    case 'lock-not-held':
      if (blocker.applying && blocker.holder !== null)
        return `**Not ready.** ${pullName(blocker.holder)} is applying this project. When that ends, it is planned again here.`;
      if (blocker.merged && blocker.holder !== null)
        return `**Not ready.** ${pullName(blocker.holder)} is merged, and has to be applied to this project first. Finish it, or give it up with ${say('unlock')} there.`;
      return blocker.holder === null
        ? `**Not ready.** This pull does not hold the project's lock. If it is waiting for another lock, it gets them all together; otherwise comment ${say('plan', project)}.`
        : `**Not ready.** ${pullName(blocker.holder)} holds the project's lock. ${isDriftFix({ number: blocker.holder }) ? 'Apply or withdraw it in the console' : 'Merge, close or unlock that pull'}.`;
    case 'state-in-use':
      return `**State in use.** Run ${code(blocker.runId)} is applying to this project or its state. Wait for its result, then ask again.`;
    case 'unresolved':
      return `**Unresolved.** An apply from ${pullName(blocker.pullNumber)} ${blocker.cause === 'state-rescued' ? 'could not save its state' : 'has an unknown outcome'}. ${blockedAdvice(blocker, project, say)}`;
    case 'state-throw-away':
      return `**State would be lost.** The project keeps its state in the checkout, which is wiped after each run. ${project.workspace === DEFAULT_WORKSPACE ? `Declare a remote backend, or declare none and set ${code('managed_state: true')} in the server's repos.yaml.` : 'Declare a remote backend; managed state is only for the default workspace.'}`;
    case 'state-moved':
      if (blocker.how === 'renamed')
        return `**Directory renamed.** This plan uses the managed state of ${code(blocker.from)}. If it is the same project, an approver comments ${say('approve', project, '--accept state-moved')}; applying the plan then records the move, even without changes. If it is another project, delete ${code(blocker.from)} in a pull of its own.`;
      return `**State would be lost.** ${STATE_MOVES[blocker.how]}, so existing resources may be created again or orphaned. If that is meant, an approver comments ${say('approve', project, '--accept state-moved')}.`;
    case 'unreadable':
      return `**Not checked.** Something that the gate needs could not be read: ${code(blocker.message)}. Mend that, or plan again, then apply again.`;
  }
}
