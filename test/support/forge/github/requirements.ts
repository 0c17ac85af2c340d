import type { Pull } from './model.js';

/** The rules of the base's rulesets that are of this type. */
function parametersOf({ repo, base }: Pull, type: string): any[] {
  const rules = repo.rules.get(base) ?? [];
  return rules.filter((rule) => rule.type === type).map((rule) => rule.parameters);
}

export function requiredContexts(pull: Pull): string[] {
  const ofRulesets = parametersOf(pull, 'required_status_checks').flatMap((rule) =>
    rule.required_status_checks.map(({ context }) => context),
  );
  return [...(pull.repo.protections.get(pull.base)?.contexts ?? []), ...ofRulesets];
}

/** Statuses and check runs, as GraphQL gives them. */
export function contextsOf(pull: Pull) {
  const required = requiredContexts(pull);
  const statuses = [...(pull.repo.statuses.get(pull.headSha)?.values() ?? [])];
  return [
    ...statuses.map(({ context, state }) => ({
      context,
      state: state.toUpperCase(),
      isRequired: required.includes(context),
    })),
    ...pull.checkRuns.map(({ name, conclusion, file = null }, index) => ({
      databaseId: index + 1,
      name,
      conclusion,
      isRequired: required.includes(name),
      checkSuite: {
        conclusion,
        app: { databaseId: 15_368 },
        workflowRun: { event: 'pull_request', workflow: { databaseId: 1 }, file },
      },
    })),
  ];
}

export function reviewDecision({ reviews, repo, base }: Pull): string | null {
  const protection = repo.protections.get(base);
  if (!protection) return null;
  const counted = reviews.filter(
    ({ author, state }) => state !== 'COMMENTED' && repo.access.get(author) === 'write',
  );
  const verdicts = [...new Map(counted.map(({ author, state }) => [author, state])).values()];
  if (verdicts.includes('CHANGES_REQUESTED')) return 'CHANGES_REQUESTED';
  if (!protection.approvals) return null;
  const approvals = verdicts.filter((state) => state === 'APPROVED').length;
  return approvals < protection.approvals ? 'REVIEW_REQUIRED' : 'APPROVED';
}

/** Of a ruleset, only its required checks count here. */
export function isBlocked(pull: Pull): boolean {
  const passed = contextsOf(pull)
    .filter((one: any) => (one.state ?? one.conclusion) === 'SUCCESS')
    .map((one: any) => one.context ?? one.name);
  return (
    !['APPROVED', null].includes(reviewDecision(pull)) ||
    requiredContexts(pull).some((context) => !passed.includes(context))
  );
}
