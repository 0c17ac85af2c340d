import { commentOf, type Pull, type Site } from './model.js';
import { contextsOf, reviewDecision } from './requirements.js';
import type { Call } from './routes.js';

const failure = (type: string, message: string) => ({ errors: [{ type, message }] });
const NOT_FOUND = failure('NOT_FOUND', 'Could not resolve to a node');

/** Tells Planlock's queries apart by a field that each has alone. */
export function answerQuery({ site, user, input: { query, variables } }: Call) {
  if (query.includes('minimizeComment')) return minimize(site, variables.id);
  if (query.includes('userLogins')) {
    const teams = [...site.teams].filter(([, users]) => users.includes(variables.user));
    const slugs = teams.map(([slug]) => ({ slug }));
    return { data: { organization: { teams: pageOf(slugs, variables) } } };
  }
  const repo = site.repos.get(`${variables.owner}/${variables.repo}`.toLowerCase());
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
