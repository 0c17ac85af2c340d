import { projectLabel } from '#core/project';
import { repoNameOf } from '#core/repo-name';
import type { UnappliedNews } from '../outbox/news.js';
import { escapeForSlack, slackAttachment, slackField } from './slack-format.js';

export function unappliedPayload(news: UnappliedNews) {
  const { project, pull } = news;
  return {
    event: news.event,
    repository: repoNameOf(news.repoId),
    pull: pull.number,
    url: pull.url,
    base_branch: pull.baseBranch,
    commit: news.mergedSha,
    merged_by: news.mergedBy,
    project_name: project?.name ?? '',
    path: project?.dir ?? '',
    workspace: project?.workspace ?? '',
  };
}

export function unappliedSlackMessage(news: UnappliedNews, channel: string) {
  const { project, pull, mergedBy } = news;
  const text = `Merged but not applied: <${escapeForSlack(pull.url)}|${repoNameOf(news.repoId)}#${pull.number}>`;
  const fields = Object.entries({
    Project: project && projectLabel(project),
    Branch: pull.baseBranch,
    'Merged by': mergedBy,
  }).flatMap(([title, value]) => (value ? slackField(title, value, 'short') : []));
  return slackAttachment(channel, { color: 'warning', text, fields });
}
