import { git } from '../git.js';
import { issueOf, issuesOf, openIssue } from '../github/issues.js';
import { mergeableState } from '../github/merging.js';
import { tipOf } from '../github/model.js';
import * as json from './json.js';
import { setupOf } from './setup.js';
import type { GitlabSite } from './site.js';

export interface Call {
  site: GitlabSite;
  /** The GitHub stand-in's driver. */
  engine: any;
  user: string;
  params: Record<string, string>;
  /** The query and the body. */
  input: any;
}

export function refuse(status: number, message: string): never {
  throw Object.assign(new Error(message), { status });
}

const notFound = () => refuse(404, '404 Not found');
const forbidden = () => refuse(403, '403 Forbidden');
const PROJECT = '/projects/:project';
const MR = `${PROJECT}/merge_requests/:iid`;
const EMOJI = ['eyes', 'thumbsup', 'thumbsdown', 'tada'];

/** The part of GitLab's REST API that Planlock uses. A list is paged by the caller. */
export const ROUTES: Record<string, (call: Call) => unknown> = {
  'GET /user': ({ site, user }) => json.userJson(site, user),
  'GET /users': ({ site, input }) =>
    site.shared.tokens.has(input.username) ? [json.userJson(site, input.username)] : [],
  'GET /groups/:group': (call) => json.groupJson(call.site, groupOf(call)[0]),
  'GET /groups/:group/descendant_groups': ({ site }) =>
    site.groups().map(([path]) => json.groupJson(site, path)),
  'GET /groups/:group/members/:user': (call) =>
    json.memberJson(call.site, userAmong(call, groupOf(call)[1]), 'write'),
  [`GET ${PROJECT}`]: (call) => ({
    ...json.projectJson(call.site, repoOf(call)),
    ...setupOf(call.site).project,
  }),
  'GET /personal_access_tokens/self': ({ site }) => setupOf(site).token ?? notFound(),
  'GET /groups/:group/hooks': ({ site }) => setupOf(site).groupHooks ?? forbidden(),
  [`GET ${PROJECT}/hooks`]: ({ site }) => setupOf(site).projectHooks ?? forbidden(),
  [`GET ${PROJECT}/protected_branches/:branch`]: ({ site }) => setupOf(site).rule ?? notFound(),
  [`GET ${PROJECT}/members/all/:user`]: (call) => {
    const { access } = repoOf(call);
    const user = userAmong(call, [...access.keys()]);
    return json.memberJson(call.site, user, access.get(user)!);
  },
  [`GET ${PROJECT}/repository/branches/:branch`]: (call) => ({
    ...json.branchJson(call.params.branch, tipOf(repoOf(call), call.params.branch) ?? notFound()),
    ...setupOf(call.site).branch,
  }),
  [`DELETE ${PROJECT}/repository/branches/:branch`]: async (call) => {
    const [repo, ref] = [repoOf(call), `refs/heads/${call.params.branch}`];
    if (!repo.refs.has(ref)) notFound();
    await call.engine.activity.changeRefs(repo, call.user, () =>
      git(repo.dir, ['update-ref', '-d', ref]),
    );
  },
  [`GET ${PROJECT}/repository/commits/:sha`]: async (call) => {
    const parents = await git(repoOf(call).dir, ['rev-parse', `${call.params.sha}^@`]).catch(
      notFound,
    );
    return json.commitJson(call.params.sha, parents.split('\n'));
  },
  [`GET ${PROJECT}/repository/commits/:sha/merge_requests`]: (call) =>
    repoOf(call)
      .pulls.filter(({ headSha }) => headSha === call.params.sha)
      .map((pull) => json.mergeRequestJson(call.site, pull)),
  [`GET ${PROJECT}/repository/commits/:sha/statuses`]: (call) =>
    pipelinesOf(call, call.params.sha).flatMap((pipeline) =>
      pipeline.jobs
        .filter(({ name }) => name === (call.input.name ?? name))
        .map((job) => json.statusJson(pipeline, job)),
    ),
  [`GET ${PROJECT}/issues`]: (call) =>
    issuesOf(repoOf(call))
      .filter(({ state }) => call.input.state !== 'opened' || state === 'open')
      .filter(({ author }) => call.input.scope !== 'created_by_me' || author === call.user)
      .map(json.issueJson),
  [`POST ${PROJECT}/issues`]: (call) => {
    const { title, description: body } = call.input;
    return json.issueJson(openIssue(repoOf(call), { title, body, author: call.user }));
  },
  [`PUT ${PROJECT}/issues/:iid`]: (call) => {
    const { title, description: body, state_event: event } = call.input;
    const issue = issueOf(repoOf(call), call.params.iid) ?? notFound();
    const state = event === 'close' ? 'closed' : issue.state;
    return json.issueJson(Object.assign(issue, { title, body, state }));
  },
  [`GET ${PROJECT}/pipelines`]: (call) =>
    pipelinesOf(call, call.input.sha).toReversed().map(json.pipelineJson),
  [`POST ${PROJECT}/statuses/:sha`]: async (call) => {
    const { busyCommits } = call.site;
    if (busyCommits.has(call.params.sha))
      refuse(409, 'Another update to this commit status is in progress');
    busyCommits.add(call.params.sha);
    return createStatus(call).finally(() => busyCommits.delete(call.params.sha));
  },
  [`GET ${PROJECT}/merge_requests`]: (call) =>
    repoOf(call)
      .pulls.map((pull) => json.mergeRequestJson(call.site, pull))
      .filter(({ state }) => state === (call.input.state ?? state)),
  [`GET ${MR}`]: async (call) => {
    const [{ site }, pull] = [call, pullOf(call)];
    const pipeline = site.headPipeline(pull);
    const required = pull.repo.protections.get(pull.base)?.contexts ?? [];
    return json.mergeStateJson(site, pull, {
      pipeline,
      // Most reads need no answer to this, and git is slow.
      conflicts:
        'include_diverged_commits_count' in call.input && (await mergeableState(pull)) === 'dirty',
      passes: !pipeline?.jobs.some(
        ({ name, status }) => required.includes(name) && status !== 'success',
      ),
      approvalsLeft: site.approvalsLeft(pull),
    });
  },
  [`PUT ${MR}/merge`]: async (call) => {
    const pull = pullOf(call);
    if (call.input.sha !== pull.headSha)
      refuse(409, `SHA does not match HEAD of source branch: ${pull.headSha}`);
    await call.engine
      .merge(pull.repo.name, pull.number, call.input.squash ? 'squash' : 'merge', call.user)
      .catch(() => refuse(405, '405 Method Not Allowed'));
    return json.mergeRequestJson(call.site, pull);
  },
  [`GET ${MR}/pipelines`]: (call) =>
    call.site.pipelinesFor(pullOf(call)).toReversed().map(json.pipelineJson),
  [`GET ${PROJECT}/merge_trains`]: (call) =>
    [...(repoOf(call).queues ?? refuse(403, '403 Forbidden')).values()].flatMap((train: any) =>
      train.carsJson(),
    ),
  [`POST ${PROJECT}/merge_trains/merge_requests/:iid`]: async (call) => {
    const pull = pullOf(call);
    const train: any = pull.repo.queues?.get(pull.base) ?? refuse(403, '403 Forbidden');
    if (call.input.sha !== pull.headSha)
      refuse(409, `SHA does not match HEAD of source branch: ${pull.headSha}`);
    await train.add(pull.number).catch(() => refuse(400, 'Failed to merge'));
    return train.carsJson();
  },
  [`GET ${MR}/versions`]: (call) => recordsOf(call).versions.toReversed().map(json.versionJson),
  [`GET ${MR}/resource_state_events`]: (call) =>
    recordsOf(call).stateEvents.map(json.stateEventJson),
  [`GET ${MR}/reviewers`]: (call) =>
    [...recordsOf(call).reviewerStates].map(([user, state]) =>
      json.reviewerJson(call.site, user, state),
    ),
  [`GET ${MR}/approvals`]: (call) =>
    json.approvalsJson(
      call.site,
      [...recordsOf(call).approvals],
      call.site.approvalsLeft(pullOf(call)),
    ),
  [`GET ${MR}/notes`]: (call) => {
    const notes = recordsOf(call).notes.map((note) => json.noteJson(call.site, note));
    return call.input.sort === 'asc' ? notes : notes.toReversed();
  },
  [`POST ${MR}/notes`]: async (call) => {
    const pull = pullOf(call);
    if (/^\/close$/m.test(call.input.body.replaceAll('\r', '')))
      await call.engine.editPull(pull.repo.name, pull.number, { state: 'closed' }, call.user);
    const id = await call.engine.comment(pull.repo.name, pull.number, call.input.body, call.user);
    return json.noteJson(call.site, noteOf(call, id));
  },
  [`GET ${MR}/notes/:id`]: (call) => json.noteJson(call.site, noteOf(call)),
  [`PUT ${MR}/notes/:id`]: async (call) => {
    await call.engine.editComment(repoOf(call).name, noteOf(call).id, call.input.body, call.user);
    return json.noteJson(call.site, noteOf(call));
  },
  [`GET ${MR}/notes/:id/award_emoji`]: (call) =>
    [...reactionsOf(call)].map((name) => json.awardJson(call.site, name, call.user)),
  [`POST ${MR}/notes/:id/award_emoji`]: (call) => {
    const { name } = call.input;
    if (!EMOJI.includes(name) || reactionsOf(call).has(name))
      refuse(404, '404 Award Emoji Not Found');
    reactionsOf(call).add(name);
    noteOf(call).updatedAt = call.site.now();
    return json.awardJson(call.site, name, call.user);
  },
};

/** Forks, which only their id leads to, are internal. */
function repoOf({ site, params, user }: Call) {
  const repos = [...site.shared.repos.values()];
  const named = repos.find(
    ({ name, access }) => name === params.project.toLowerCase() && access.has(user),
  );
  return named ?? repos.find(({ id }) => String(id) === params.project) ?? notFound();
}

const pullOf = (call: Call) => repoOf(call).pulls[Number(call.params.iid) - 1] ?? notFound();
const recordsOf = (call: Call) => call.site.of(pullOf(call));
const noteOf = (call: Call, id = Number(call.params.id)) =>
  recordsOf(call).notes.find((note) => note.id === id) ?? notFound();
const reactionsOf = (call: Call) =>
  pullOf(call).comments.find(({ id }) => id === noteOf(call).id)!.reactions;
const userAmong = ({ site, params }: Call, users: string[]) =>
  users.find((user) => String(site.idOf(user)) === params.user) ?? notFound();

function groupOf({ site, params }: Call) {
  return (
    site.groups().find(([path]) => [path, String(site.idOf(path))].includes(params.group)) ??
    notFound()
  );
}

function pipelinesOf(call: Call, sha: string) {
  const { pipeline_id: wantedId, ref: wantedRef } = call.input;
  return call.site
    .pipelinesAt(repoOf(call), sha)
    .filter(({ id, ref }) => id === Number(wantedId ?? id) && ref === (wantedRef ?? ref));
}

async function createStatus(call: Call) {
  const [repo, { sha }, { name, state, description = '', target_url = '' }] = [
    repoOf(call),
    call.params,
    call.input,
  ];
  if (!['pending', 'running', 'success', 'failed', 'canceled'].includes(state))
    refuse(400, 'state does not have a valid value');
  if ([name, description, target_url].some((text) => Array.from(text).length > 255))
    refuse(400, 'is too long');
  const branches = await git(repo.dir, [
    'branch',
    '--format=%(refname:short)',
    '--contains',
    sha,
  ]).catch(notFound);
  const found = pipelinesOf(call, sha).at(-1);
  const ref =
    call.input.ref ??
    found?.ref ??
    (branches.split('\n')[0] || refuse(404, '404 References for commit Not Found'));
  const pipeline = found ?? call.site.addPipeline({ repo, sha, ref, source: 'external' });
  const isRunning = pipeline.jobs.some((job) => job.name === name && job.status === 'running');
  if (isRunning && ['pending', 'running'].includes(state))
    refuse(400, 'Cannot transition status via :run from :running');
  return json.statusJson(pipeline, call.site.setJob(pipeline, name, state, description));
}
