import { CAUSE_WORDS, DRIFT_CAUSES, type DriftCounts } from '#core/drift';
import { projectLabel } from '#core/project';
import { repoNameOf } from '#core/repo-name';
import type { DriftNews } from '../outbox/news.js';
import { escapeForSlack, slackAttachment, slackField } from './slack-format.js';

const SLACK_ADDRESSES = 10;

const countsByCause = ({ openPull, ...counts }: DriftCounts) => ({
  ...counts,
  'open-pull': openPull,
});

function summaryOf({ status, counts }: DriftNews): string {
  if (status === 'failed' || !counts) return 'The check failed.';
  const parts = DRIFT_CAUSES.flatMap((cause) => {
    const count = countsByCause(counts)[cause];
    return count > 0 ? `${CAUSE_WORDS[cause]}: ${count}.` : [];
  });
  return parts.join(' ') || 'No drift.';
}

/** Atlantis's, for one project, with `commit`, `url`, `status` and `findings` added. */
export function driftPayload(news: DriftNews) {
  const { project, planned, status, failure } = news;
  return {
    repository: repoNameOf(news.repoId),
    ref: news.branch ?? '',
    commit: news.commitSha,
    detection_id: news.checkId,
    url: news.url,
    projects_with_drift: Number(status === 'drifted'),
    total_projects: 1,
    projects: [
      {
        project_name: project?.name ?? '',
        path: project?.dir ?? '',
        workspace: project?.workspace ?? '',
        status,
        has_drift: status === 'drifted',
        to_add: planned?.add ?? 0,
        to_change: planned?.change ?? 0,
        to_destroy: planned?.destroy ?? 0,
        to_import: planned?.import ?? 0,
        to_forget: planned?.forget ?? 0,
        summary: summaryOf(news),
        findings: news.findings,
        ...(failure !== null && { error: failure }),
      },
    ],
  };
}

export function driftSlackMessage(news: DriftNews, channel: string) {
  const { project, status, url, failure, findings } = news;
  const name = escapeForSlack(
    [repoNameOf(news.repoId), project && projectLabel(project)].join(' ').trim(),
  );
  const where = url === null ? name : `<${escapeForSlack(url)}|${name.replaceAll('|', '/')}>`;
  const { text, color } = {
    drifted: { text: `Drift in ${where}`, color: 'warning' },
    failed: { text: `The drift check failed for ${where}`, color: 'danger' },
    resolved: {
      text: project ? `No more drift in ${where}` : `The projects of ${where} can be read again`,
      color: 'good',
    },
  }[status];
  const fields = DRIFT_CAUSES.flatMap((cause) => {
    const total = news.counts ? countsByCause(news.counts)[cause] : 0;
    const lines = findings
      .filter((finding) => finding.cause === cause)
      .slice(0, SLACK_ADDRESSES)
      .map(({ address, gone, attributes }) => {
        const what = gone ? 'deleted' : attributes.slice(0, 3).join(', ');
        return what ? `${address} (${what})` : address;
      });
    if (total > lines.length) lines.push(`and ${total - lines.length} more`);
    return total > 0 ? slackField(CAUSE_WORDS[cause], lines.join('\n'), 'long') : [];
  });
  if (failure !== null) fields.push(slackField('Error', failure, 'long'));
  return slackAttachment(channel, { color, text, fields });
}
