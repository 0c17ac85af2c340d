import { git } from '../git.js';
import type { Activity } from './activity.js';
import { answerQuery } from './graphql.js';
import { issueJson, issueOf, issuesOf, openIssue } from './issues.js';
import { commentJson, eventJson, protectionJson, pullJson, repoJson, reviewJson } from './json.js';
import { mergeableState } from './merging.js';
import { commentOf, type Site, tipOf } from './model.js';
import { repoSettingsJson, setupRoutes } from './setup.js';

export interface Call {
  site: Site;
  activity: Activity;
  user: string;
  params: Record<string, string>;
  query: URLSearchParams;
  input: any;
}

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function notFound(): never {
  throw new ApiError(404, 'Not Found');
}

const REPO = '/repos/:owner/:repo';
const REACTIONS = ['+1', '-1', 'laugh', 'confused', 'heart', 'hooray', 'rocket', 'eyes'];

/** The part of GitHub's REST API that Planlock uses. A list is paged by the caller. */
export const ROUTES: Record<string, (call: Call) => unknown> = {
  [`GET ${REPO}/pulls`]: (call) => {
    const state = call.query.get('state') ?? 'open';
    const pulls = repoOf(call)
      .pulls.map((pull) => pullJson(call.site, pull))
      .filter((pull) => state === 'all' || pull.state === state);
    return call.query.get('direction') === 'asc' ? pulls : pulls.toReversed();
  },
  [`GET ${REPO}/pulls/:number`]: async (call) => ({
    ...pullJson(call.site, pullOf(call)),
    merged: pullOf(call).state === 'merged',
    mergeable_state: await mergeableState(pullOf(call)),
  }),
  [`GET ${REPO}/pulls/:number/reviews`]: (call) => pullOf(call).reviews.map(reviewJson),
  [`GET ${REPO}/issues/:number/events`]: (call) => pullOf(call).events.map(eventJson),
  [`GET ${REPO}/issues/:number/comments`]: (call) => pullOf(call).comments.map(commentJson),
  [`POST ${REPO}/issues/:number/comments`]: async (call) => {
    checkLength('body', call.input.body, 65_536);
    return commentJson(await call.activity.comment(pullOf(call), call.input.body, call.user));
  },
  [`GET ${REPO}/issues/comments/:id`]: (call) => commentJson(namedComment(call)),
  [`POST ${REPO}/issues/comments/:id/reactions`]: (call) => {
    if (!REACTIONS.includes(call.input.content)) throw new ApiError(422, 'Validation Failed');
    namedComment(call).reactions.add(call.input.content);
    return { id: call.site.nextId() };
  },
  [`GET ${REPO}/issues`]: (call) =>
    issuesOf(repoOf(call))
      .filter(({ state }) => state === call.query.get('state'))
      .filter(({ author }) => author === call.query.get('creator'))
      .map(issueJson),
  [`POST ${REPO}/issues`]: (call) => {
    checkLength('body', call.input.body, 65_536);
    return issueJson(openIssue(repoOf(call), { ...call.input, author: call.user }));
  },
  [`PATCH ${REPO}/issues/:number`]: (call) =>
    issueJson(Object.assign(issueOf(repoOf(call), call.params.number) ?? notFound(), call.input)),
  'POST /api/graphql': answerQuery,
  [`GET ${REPO}`]: (call) => ({
    ...repoJson(call.site, repoOf(call)),
    ...repoSettingsJson(call, repoOf(call)),
  }),
  ...setupRoutes(),
  [`PUT ${REPO}/pulls/:number/merge`]: async (call) => {
    if (call.input.sha !== pullOf(call).headSha)
      throw new ApiError(409, 'Head branch was modified');
    await call.activity.merge(pullOf(call), call.input.merge_method, call.user).catch((error) => {
      throw new ApiError(405, error.message);
    });
    return { merged: true };
  },
  [`DELETE ${REPO}/git/refs/:ref`]: async (call) => {
    const [repo, ref] = [repoOf(call), `refs/${call.params.ref}`];
    if (!repo.refs.has(ref)) throw new ApiError(422, 'Reference does not exist');
    await call.activity.changeRefs(repo, call.user, () => git(repo.dir, ['update-ref', '-d', ref]));
    return {};
  },
  [`GET ${REPO}/branches/:branch`]: (call) => ({
    name: call.params.branch,
    commit: { sha: tipOf(repoOf(call), call.params.branch) ?? notFound() },
    protection: protectionJson(repoOf(call).protections.get(call.params.branch)),
  }),
  [`GET ${REPO}/rules/branches/:branch`]: (call) =>
    repoOf(call).rules.get(call.params.branch) ?? [],
  [`GET ${REPO}/compare/:basehead`]: async (call) => {
    const [base, head] = call.params.basehead.split('...');
    return {
      behind_by: Number(await git(repoOf(call).dir, ['rev-list', '--count', `${head}..${base}`])),
    };
  },
  [`GET ${REPO}/pulls/:number/commits`]: (call) => [
    { sha: pullOf(call).headSha, commit: { verification: { verified: pullOf(call).isSigned } } },
  ],
  [`POST ${REPO}/statuses/:sha`]: createStatus,
  [`GET ${REPO}/collaborators/:user/permission`]: (call) => {
    if (!call.site.tokens.has(call.params.user)) notFound();
    return { permission: repoOf(call).access.get(call.params.user) ?? 'none' };
  },
  'GET /orgs/:org/teams/:team': ({ site, params }) =>
    site.teams.has(params.team) ? { id: 1, slug: params.team } : notFound(),
  'GET /orgs/:org/teams/:team/memberships/:user': ({ site, params }) =>
    site.teams.get(params.team)?.includes(params.user) ? { state: 'active' } : notFound(),
};

export function repoOf({ site, params, user }: Call) {
  const repo = site.repos.get(`${params.owner}/${params.repo}`.toLowerCase());
  return repo?.access.has(user) ? repo : notFound();
}

function pullOf(call: Call) {
  return repoOf(call).pulls[Number(call.params.number) - 1] ?? notFound();
}

function namedComment(call: Call) {
  return commentOf(repoOf(call), Number(call.params.id)) ?? notFound();
}

async function createStatus(call: Call) {
  const repo = repoOf(call);
  const { sha } = call.params;
  const { context, state, description = '' } = call.input;
  if (repo.access.get(call.user) !== 'write') notFound();
  checkLength('context', context, 255);
  checkLength('description', description, 140);
  if (!['error', 'failure', 'pending', 'success'].includes(state)) {
    throw new ApiError(422, 'Validation Failed: state is not included in the list');
  }
  if (!repo.statuses.has(sha)) {
    await git(repo.dir, ['cat-file', '-e', `${sha}^{commit}`]).catch(() => {
      throw new ApiError(422, `No commit found for SHA: ${sha}`);
    });
  }
  const statuses = repo.statuses.get(sha) ?? new Map();
  repo.statuses.set(sha, statuses.set(context, { context, state, description }));
  return { id: call.site.nextId(), context, state, description };
}

function checkLength(field: string, text: string, limit: number): void {
  if (Array.from(text).length <= limit) return;
  throw new ApiError(422, `Validation Failed: ${field} is too long (maximum is ${limit})`);
}
