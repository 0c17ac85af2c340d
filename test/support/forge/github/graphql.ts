import type { MergeQueue } from './merge-queue.js';
import { commentOf, type Pull, type Site } from './model.js';
import { contextsOf, reviewDecision } from './requirements.js';
import type { Call } from './routes.js';

const failure = (type: string, message: string) => ({ errors: [{ type, message }] });
const NOT_FOUND = failure('NOT_FOUND', 'Could not resolve to a node');

/** Tells Planlock's queries apart by a field that each has alone. */
export function answerQuery({ site, user, input: { query, variables } }: Call) {
  if (query.includes('minimizeComment')) return minimize(site, variables.id);
  if (query.includes('enqueuePullRequest')) return enqueue(site, variables);
  if (query.includes('userLogins')) {
    const teams = [...site.teams].filter(([, users]) => users.includes(variables.user));
    const slugs = teams.map(([slug]) => ({ slug }));
    return { data: { organization: { teams: pageOf(slugs, variables) } } };
  }
  const repo = site.repos.get(`${variables.owner}/${variables.repo}`.toLowerCase());
  if (query.includes('mergeQueue(') && repo?.access.has(user)) {
    const queue = repo.queues?.get(variables.branch);
    return { data: { repository: { mergeQueue: queue ? queueFields(queue, variables) : null } } };
  }
  const pull = repo?.access.has(user) && repo.pulls[variables.number - 1];
  if (!pull) return NOT_FOUND;
  if (query.includes('branchProtectionRule')) {
    return failure('FORBIDDEN', 'Resource not accessible by integration');
  }
  if (query.includes('statusCheckRollup')) {
    const all = contextsOf(pull);
    const statusCheckRollup = all.length > 0 ? { contexts: pageOf(all, variables) } : null;
    return { data: { repository: { object: { statusCheckRollup } } } };
  }
  return { data: { repository: { pullRequest: pullFields(pull, query, variables) } } };
}

function pullFields(pull: Pull, query: string, variables) {
  if (query.includes('isInMergeQueue')) {
    const queue = pull.repo.queues?.get(pull.base);
    const isInMergeQueue = queue?.entryOf(pull.number) !== undefined;
    return { id: nodeIdOf(pull), isMergeQueueEnabled: queue !== undefined, isInMergeQueue };
  }
  if (query.includes('reviewThreads')) return { reviewThreads: pageOf(pull.threads, variables) };
  if (query.includes('reviewDecision')) {
    return { reviewDecision: reviewDecision(pull), reviewRequests: { nodes: [] } };
  }
  const rule = {
    requiredApprovingReviewCount: pull.repo.protections.get(pull.base)?.approvals ?? null,
    requiresCodeOwnerReviews: false,
    requiresConversationResolution: false,
    requiresSignatures: false,
  };
  return { baseRef: { rule } };
}

const nodeIdOf = ({ repo, number }: Pull) => `PR_${repo.id}_${number}`;

function queueFields({ entries, options }: MergeQueue, variables) {
  const nodes = entries.map(({ pull, commit }, index) => ({
    position: index + 1,
    headCommit: commit && { oid: commit.sha },
    pullRequest: { number: pull.number },
  }));
  const configuration = { mergingStrategy: options.strategy ?? 'ALLGREEN' };
  return { configuration, entries: pageOf(nodes, variables) };
}

async function enqueue(site: Site, { id, head }) {
  const all = [...site.repos.values()].flatMap(({ pulls }) => pulls);
  const pull = all.find((one) => nodeIdOf(one) === id);
  const queue = pull?.repo.queues?.get(pull.base);
  if (!pull || !queue) return NOT_FOUND;
  if (head !== pull.headSha) return failure('UNPROCESSABLE', 'The head has moved');
  return queue.add(pull.number).then(
    () => ({ data: { enqueuePullRequest: { clientMutationId: null } } }),
    (error) => failure('UNPROCESSABLE', error.message),
  );
}

/** One item to a page, so that paging is always needed. */
function pageOf(items: unknown[], { after = '0' }) {
  const end = Number(after) + 1;
  const pageInfo = { hasNextPage: end < items.length, endCursor: String(end) };
  return { nodes: items.slice(end - 1, end), pageInfo };
}

function minimize(site: Site, nodeId: string) {
  const id = Number(nodeId.replace('IC_', ''));
  const comment = [...site.repos.values()].map((repo) => commentOf(repo, id)).find(Boolean);
  if (!comment) return NOT_FOUND;
  comment.minimized = true;
  return { data: { minimizeComment: { clientMutationId: null } } };
}
