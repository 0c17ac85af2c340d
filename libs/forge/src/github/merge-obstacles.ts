import type { MergeObstacle, Review } from '../forge.js';
import type { Check } from './checks.js';
import type { MergeRule, RequiredCheck } from './merge-rules.js';

/** The last three are false unless a rule asks about them. */
export interface MergeFacts {
  repo: { id: number; name: string };
  headSha: string;
  rules: MergeRule[];
  checks: Check[];
  reviews: Review[];
  /** Null where GitHub gives none, as it may although a ruleset asks for reviews. */
  reviewDecision: string | null;
  awaitsCodeOwner: boolean;
  /** The base takes pulls only through a merge queue. */
  hasQueue: boolean;
  isBehind: boolean;
  hasOpenThreads: boolean;
  hasUnsignedCommits: boolean;
}

export const blockedBy = (what: string): MergeObstacle => ({
  kind: 'forge-says',
  state: `blocked by ${what}`,
});

/**
 * GitHub says `blocked` and not why. The answer is empty only if a status of our own or a merge
 * queue explains it, and every other rule is known to be met.
 */
export function explainBlock(
  facts: MergeFacts,
  isOwnStatus: (context: string) => boolean,
): MergeObstacle[] {
  const unmet = findUnmetChecks(facts);
  const obstacles = findReviewObstacles(facts);
  for (const context of [...unmet.filter((name) => !isOwnStatus(name)), ...unmetWorkflows(facts)]) {
    obstacles.push({ kind: 'check', context });
  }
  if (facts.isBehind) obstacles.push({ kind: 'outdated' });
  if (facts.hasOpenThreads) obstacles.push(blockedBy('unresolved conversations'));
  if (facts.hasUnsignedCommits) obstacles.push(blockedBy('commits without a verified signature'));
  if (obstacles.length > 0) return obstacles;

  const unjudged = new Set(facts.rules.flatMap((rule) => rule.unjudged ?? []));
  if (unjudged.size > 0) {
    return [blockedBy(`a rule that Planlock cannot judge: ${[...unjudged].join(', ')}`)];
  }
  return unmet.length > 0 || facts.hasQueue ? [] : [{ kind: 'forge-says', state: 'blocked' }];
}

function findUnmetChecks({ rules, checks }: MergeFacts): string[] {
  const required = rules.flatMap((rule) => rule.checks ?? []);
  const names = [
    ...required.filter((one) => !isMet(one, checks)).map(({ context }) => context),
    ...checks.filter((check) => check.isRequired && !check.passed).map(({ name }) => name),
  ];
  return [...new Set(names)];
}

/** If a status and a check run share the name, GitHub requires both. */
function isMet({ context, appId }: RequiredCheck, checks: Check[]): boolean {
  const hasRightSource = (check: Check) =>
    appId === null || (check.appId === null ? check.isRequired : check.appId === appId);
  return allPassed(checks.filter((check) => check.name === context && hasRightSource(check)));
}

function unmetWorkflows({ rules, checks, repo }: MergeFacts): string[] {
  const runs = checks.flatMap(({ workflow }) => workflow ?? []);
  // A pull can add a file of the same path, so a run of ours is not one of another repository.
  const isLocal = (name: string) => name.toLowerCase() === repo.name.toLowerCase();
  const unmet = rules
    .flatMap((rule) => rule.workflows ?? [])
    .filter(({ path, repositoryId }) => {
      const wantsLocal = repositoryId === repo.id;
      return !allPassed(
        runs.filter((run) => run.path === path && isLocal(run.repo) === wantsLocal),
      );
    });
  return [...new Set(unmet.map(({ path }) => path))];
}

function allPassed(results: { passed: boolean }[]): boolean {
  return results.length > 0 && results.every(({ passed }) => passed);
}

function findReviewObstacles(facts: MergeFacts): MergeObstacle[] {
  const { reviewDecision } = facts;
  if (reviewDecision === 'CHANGES_REQUESTED') return [{ kind: 'changes-requested' }];
  if (reviewDecision !== null && reviewDecision !== 'APPROVED') {
    return [{ kind: 'reviews-missing' }];
  }
  const asked = facts.rules.flatMap((rule) => rule.reviews ?? []);
  const counted = facts.reviews.filter((review) => review.standing === 'stands' && review.byWriter);
  if (asked.length > 0 && counted.some(({ verdict }) => verdict === 'changes-requested')) {
    return [{ kind: 'changes-requested' }];
  }
  const approvals = counted.filter(({ verdict }) => verdict === 'approved');
  const isHeadApproved = approvals.some(({ commitSha }) => commitSha === facts.headSha);
  const isMissing = asked.some(
    ({ count, byCodeOwners, ofLastPush, byTeams }) =>
      approvals.length < count ||
      (reviewDecision === null &&
        (byTeams || (byCodeOwners && facts.awaitsCodeOwner) || (ofLastPush && !isHeadApproved))),
  );
  return isMissing ? [{ kind: 'reviews-missing' }] : [];
}
