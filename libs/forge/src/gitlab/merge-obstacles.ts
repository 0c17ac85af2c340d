import { oldestFirst } from '../common/replies.js';
import type { MergeObstacle, Pull, Review } from '../forge.js';
import type { GitlabClient } from './client.js';
import { currentPipeline, listStatuses } from './pipelines.js';
import { getApprovals, getMergeState, getProject, UNSETTLED } from './reads.js';
import type { MergeStateReply, ProjectReply, StatusReply } from './replies.js';

/** These may be about our own statuses. The jobs tell. */
export const PIPELINE_STATES = ['ci_must_pass', 'ci_still_running'];

const NAMED: Record<string, MergeObstacle> = {
  draft_status: { kind: 'draft' },
  conflict: { kind: 'conflict' },
  need_rebase: { kind: 'outdated' },
  not_approved: { kind: 'reviews-missing' },
  requested_changes: { kind: 'changes-requested' },
};

export interface MergeFacts {
  project: Omit<ProjectReply, 'id' | 'path_with_namespace' | 'default_branch'>;
  state: MergeStateReply;
  approvalsLeft: number;
  reviews: Review[];
  statuses: StatusReply[];
}

export async function readMergeFacts(
  client: GitlabClient,
  pull: Pull,
): Promise<Omit<MergeFacts, 'reviews'>> {
  const state = await getMergeState(client, pull, UNSETTLED);
  const [project, approvals] = await Promise.all([
    getProject(client, pull.repo),
    getApprovals(client, pull),
  ]);
  const statuses = needsPipeline({ project, state }) ? await listJobs(client, pull, state) : [];
  return { project, state, approvalsLeft: approvals.approvals_left, statuses };
}

async function listJobs(client: GitlabClient, pull: Pull, state: MergeStateReply) {
  const pipeline = await currentPipeline(client, pull.repo, state);
  if (pipeline && pipeline.source !== 'external')
    return listStatuses(client, pull.repo, pipeline.sha, { pipelineId: pipeline.id });
  // A pipeline made for statuses alone may have taken the place of the one with the jobs.
  const projectIds = new Set([
    state.target_project_id,
    state.head_pipeline?.project_id ?? state.target_project_id,
  ]);
  return (
    await Promise.all([...projectIds].map((id) => listStatuses(client, id, pull.headSha)))
  ).flat();
}

export function hasTrains(project: MergeFacts['project']): boolean {
  return project.merge_trains_enabled === true && project.merge_pipelines_enabled === true;
}

function needsPipeline({ project, state }: Pick<MergeFacts, 'project' | 'state'>): boolean {
  return (
    project.only_allow_merge_if_pipeline_succeeds === true ||
    PIPELINE_STATES.includes(state.detailed_merge_status)
  );
}

/** `detailed_merge_status` names one reason only, and our own running status can hide the others. */
export function findObstacles(
  facts: MergeFacts,
  isOwnStatus: (context: string) => boolean,
): MergeObstacle[] {
  const { project, state, reviews } = facts;
  const reasons = Object.entries({
    draft_status: state.draft,
    conflict: state.has_conflicts,
    // A train rebases by itself.
    need_rebase:
      project.merge_method !== 'merge' &&
      !hasTrains(project) &&
      (state.diverged_commits_count ?? 0) > 0,
    not_approved: facts.approvalsLeft > 0,
    requested_changes: reviews.some(
      ({ verdict, standing, byWriter }) =>
        verdict === 'changes-requested' && standing === 'stands' && byWriter,
    ),
    discussions_not_resolved: !state.blocking_discussions_resolved,
  }).flatMap(([reason, holds]) => (holds ? reason : []));
  if (!['mergeable', ...PIPELINE_STATES].includes(state.detailed_merge_status))
    reasons.push(state.detailed_merge_status);
  if (needsPipeline(facts) && state.head_pipeline?.yaml_errors) reasons.push('ci_must_pass');

  const latest = new Map(oldestFirst(facts.statuses).map((status) => [status.name, status]));
  const unmet = [...latest.values()].filter(
    (status) => !isOwnStatus(status.name) && !passes(status),
  );
  return [
    ...[...new Set(reasons)].map(
      (reason): MergeObstacle => NAMED[reason] ?? { kind: 'forge-says', state: reason },
    ),
    ...unmet.map(({ name }): MergeObstacle => ({ kind: 'check', context: name })),
  ];
}

function passes({ status, allow_failure }: StatusReply): boolean {
  if (status === 'success' || status === 'skipped') return true;
  return allow_failure && ['failed', 'canceled', 'manual'].includes(status);
}
