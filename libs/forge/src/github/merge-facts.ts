import { z } from 'zod';
import { whenRefused } from '../common/failures.js';
import { checkName, splitRepo } from '../common/names.js';
import type { Review } from '../forge.js';
import { listChecks } from './checks.js';
import type { GithubClient } from './client.js';
import { connection, readAllNodes } from './connections.js';
import type { MergeFacts } from './merge-obstacles.js';
import { placeInQueue } from './merge-queues.js';
import { branchProtection, type MergeRule, protectionRule, rulesetRule } from './merge-rules.js';
import { commitReply, comparisonReply, type PullReply } from './replies.js';
import { REPO } from './routes.js';

const MOST_LISTED_COMMITS = 250;

type Asked = { owner: string; repo: string; number: number };

const pullQuery = (fields: string, variables = '') =>
  `query ($owner: String!, $repo: String!, $number: Int!${variables}) {
    repository(owner: $owner, name: $repo) { pullRequest(number: $number) { ${fields} } }
  }`;

const ofPull = <T>(fields: z.ZodType<T>) =>
  z
    .object({ repository: z.object({ pullRequest: fields }) })
    .transform(({ repository }) => repository.pullRequest);

const SHARED_FIELDS =
  'requiredApprovingReviewCount requiresCodeOwnerReviews requiresConversationResolution';
const REVIEW_STATE = pullQuery(
  'reviewDecision reviewRequests(first: 100) { nodes { asCodeOwner } }',
);
const WRITERS_VIEW = pullQuery(
  `baseRef { rule: refUpdateRule { ${SHARED_FIELDS} requiresSignatures } }`,
);
const ADMINS_VIEW = pullQuery(`baseRef { rule: branchProtectionRule {
  ${SHARED_FIELDS} requiresSignatures: requiresCommitSignatures requireLastPushApproval
  requiresStatusChecks requiresStrictStatusChecks requiresDeployments lockBranch
} }`);
const THREADS = pullQuery(
  'reviewThreads(first: 100, after: $after) { nodes { isResolved } pageInfo { hasNextPage endCursor } }',
  ', $after: String',
);

const reviewState = ofPull(
  z.object({
    reviewDecision: z.string().nullable(),
    reviewRequests: z.object({ nodes: z.array(z.object({ asCodeOwner: z.boolean() })) }),
  }),
);
const protectionView = ofPull(
  z.object({ baseRef: z.object({ rule: protectionRule.nullable() }) }),
).transform(({ baseRef }) => baseRef.rule);
const threads = ofPull(
  z.object({ reviewThreads: connection(z.object({ isResolved: z.boolean() })) }),
).transform(({ reviewThreads }) => reviewThreads);

/** One request at a time, because GitHub limits concurrent requests. */
export async function readMergeFacts(
  client: GithubClient,
  { base, head, number }: PullReply,
  reviews: Review[],
): Promise<MergeFacts> {
  const repo = splitRepo(base.repo.full_name);
  const asked = { ...repo, number };
  const rules = await readRules(client, asked, checkName(base.ref));
  const asks = (what: keyof MergeRule) => rules.some((rule) => rule[what]);
  const { reviewDecision, reviewRequests } = await client.graphql(REVIEW_STATE, asked, reviewState);
  const range = { ...repo, basehead: `${base.ref}...${head.sha}`, per_page: 1 };
  const compare = () => client.call(`GET ${REPO}/compare/{basehead}`, range, comparisonReply);
  const hasQueue = (await placeInQueue(client, { repo: base.repo.full_name, number })) !== 'none';
  return {
    repo: { id: base.repo.id, name: base.repo.full_name },
    headSha: head.sha,
    rules,
    checks: await listChecks(client, { ...asked, sha: head.sha }),
    reviews,
    reviewDecision,
    awaitsCodeOwner: reviewRequests.nodes.some(({ asCodeOwner }) => asCodeOwner),
    hasQueue,
    // A queue brings the base in by itself.
    isBehind: !hasQueue && asks('upToDate') && (await compare()).behind_by > 0,
    hasOpenThreads:
      asks('resolvedThreads') &&
      (await readAllNodes(client, THREADS, asked, threads)).some(({ isResolved }) => !isResolved),
    hasUnsignedCommits: asks('signatures') && !(await isAllSigned(client, asked)),
  };
}

async function readRules(client: GithubClient, asked: Asked, branch: string): Promise<MergeRule[]> {
  const params = { owner: asked.owner, repo: asked.repo, branch };
  // Older Enterprise servers have no rulesets.
  const ofRulesets = await client
    .getPages(`GET ${REPO}/rules/branches/{branch}`, params, rulesetRule)
    .catch(whenRefused([404], []));
  const seen = await client.call(`GET ${REPO}/branches/{branch}`, params, branchProtection);
  if (!seen.isProtected) return [...ofRulesets, seen.rule];
  const protection =
    (await client.graphql(ADMINS_VIEW, asked, protectionView).catch(whenRefused([422], null))) ??
    (await client.graphql(WRITERS_VIEW, asked, protectionView));
  return [...ofRulesets, seen.rule, protection ?? { unjudged: ['branch protection, unreadable'] }];
}

async function isAllSigned(client: GithubClient, asked: Asked): Promise<boolean> {
  const commits = await client.getPages(`GET ${REPO}/pulls/{number}/commits`, asked, commitReply);
  return (
    commits.length < MOST_LISTED_COMMITS &&
    commits.every(({ commit }) => commit.verification?.verified)
  );
}
