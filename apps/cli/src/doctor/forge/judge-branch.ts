import type { BranchConcern, BranchFacts, Needs } from '#forge/inspector';
import { failure, listed, ok, unchecked, warning, type Verdict } from '../finding.js';

export interface BranchContext {
  branch: string;
  statusName: string;
  needs: Pick<Needs, 'automerge' | 'mergeable'>;
  checksPolicies: boolean;
  /** A pull request without projects gets no status. */
  silencesStatuses: boolean;
}

function judgeConcern(concern: BranchConcern, context: BranchContext): Verdict | null {
  const { branch, statusName, needs } = context;
  switch (concern.kind) {
    case 'locked':
      return failure(`${branch} is locked, so an applied change cannot be merged.`, 'Unlock it.');
    case 'status-from-other-app':
      return failure(
        `${statusName}/apply counts only if another App sets it, so nothing can be merged.`,
        "Set the required check's source to this bot, or to any source.",
      );
    case 'bot-cannot-merge':
      if (!needs.automerge) return null;
      return failure(
        `The bot may not merge into ${branch}, so automerge fails.`,
        'Add it to those who may merge.',
      );
    case 'wide-pattern':
      return warning(
        `Only a pattern that other statuses can match requires ${statusName}/apply. Until the server has seen a push, any of them lets it be merged.`,
        `Add ${statusName}/apply as a pattern of its own.`,
      );
    case 'direct-push':
      return warning(
        `Commits can be pushed straight to ${branch}, and would be neither planned nor applied.`,
        'Let nobody push to it.',
      );
    case 'force-push':
      return warning(`Force pushes can take applied commits off ${branch}.`, 'Forbid them.');
    case 'admins-bypass':
      return warning(
        `Administrators can merge into ${branch} without an apply.`,
        'Make the rule bind them too.',
      );
    case 'skipped-passes':
      return warning(
        'A skipped pipeline counts as a success, so a merge can come before the apply.',
        'Turn that setting off.',
      );
    case 'unjudged':
      if (!needs.mergeable) return null;
      return failure(
        `\`mergeable\` cannot judge the rule ${concern.rule}, so while the apply status is required, no apply can start.`,
        'Remove that rule, or the `mergeable` requirement.',
      );
  }
}

/** Statuses of ours that some pull requests never get. */
function findJams({ requiredContexts }: BranchFacts, context: BranchContext): Verdict[] {
  const { statusName, checksPolicies, silencesStatuses } = context;
  const ours = requiredContexts.filter((name) => name.startsWith(`${statusName}/`));
  const perProject = ours.filter((name) => /\/(?:plan|apply|policy_check):/.test(name));
  const jams: Verdict[] = [];
  if (perProject.length > 0) {
    const message = `Required, but set only if that project changes: ${listed(perProject)}. Other pull requests can never merge.`;
    jams.push(failure(message, `Require only ${statusName}/apply, which covers every project.`));
  }
  if (!checksPolicies && ours.includes(`${statusName}/policy_check`)) {
    const message = `${statusName}/policy_check is required, but never set: no policies are checked.`;
    jams.push(failure(message, 'Stop requiring it, or turn policy checks on.'));
  }
  if (silencesStatuses) {
    jams.push(
      warning(
        'A pull request without projects gets no status from this server, and cannot merge unless another sets it.',
        'Remove --silence-vcs-status-no-plans and --silence-vcs-status-no-projects.',
      ),
    );
  }
  return jams;
}

export function judgeBranch(facts: BranchFacts, context: BranchContext): Verdict[] {
  const { branch, statusName } = context;
  const status = `${statusName}/apply`;
  const loose = `${branch} does not require ${status}, so a change can be merged without its apply.`;
  if (!facts.isProtected) return [failure(loose, facts.howToRequire)];
  const { requiresStatus } = facts;
  const concerns = facts.concerns.filter(({ kind }) => kind !== 'unjudged' || requiresStatus);
  return [
    requiresStatus ? ok(`${branch} requires ${status}.`) : failure(loose, facts.howToRequire),
    ...findJams(facts, {
      ...context,
      silencesStatuses: context.silencesStatuses && requiresStatus,
    }),
    ...concerns.flatMap((concern) => judgeConcern(concern, context) ?? []),
    ...(facts.unseen.length > 0
      ? [
          unchecked(
            `The bot cannot see ${facts.unseen.join(', nor ')}.`,
            "Read the branch's rules.",
          ),
        ]
      : []),
  ];
}
