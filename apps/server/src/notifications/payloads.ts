import { ATLANTIS_VCS_TYPES } from '#config/atlantis-vcs-types';
import { hostOf } from '#config/forge-host';
import { ownerAndName, repoNameOf } from '#core/repo-name';
import type { ForgeSettings } from '#config/settings';
import { isDriftFix, pullName } from '../common/pull-address.js';
import type { ApplyNews } from '../outbox/news.js';
import { escapeForSlack, slackAttachment, slackField } from './slack-format.js';

const SLACK_DESCRIPTION_LENGTH = 1000;

/** Atlantis's, with `Outcome` added and no token in `CloneURL`. */
export function httpPayload(
  news: ApplyNews,
  forge: Pick<ForgeSettings, 'kind' | 'baseUrl'>,
  description: string,
) {
  const { project, pull, outcome } = news;
  const fullName = repoNameOf(news.repoId);
  const { owner, name } = ownerAndName(fullName);
  const cloneUrl = `${forge.baseUrl}/${fullName}.git`;
  const repo = {
    FullName: fullName,
    Owner: owner,
    Name: name,
    CloneURL: cloneUrl,
    SanitizedCloneURL: cloneUrl,
    VCSHost: {
      Hostname: hostOf(forge),
      Type: ATLANTIS_VCS_TYPES[forge.kind].code,
    },
  };
  return {
    Workspace: project.workspace,
    Directory: project.dir,
    ProjectName: project.name ?? '',
    Success: outcome === 'applied',
    Outcome: outcome,
    ...(isDriftFix(pull) && { DriftFix: -pull.number }),
    User: { Username: news.user, Teams: null },
    Repo: repo,
    Pull: {
      Num: pull.number,
      HeadCommit: pull.headSha,
      URL: pull.url,
      HeadBranch: pull.headBranch,
      BaseBranch: pull.baseBranch,
      HardenedNonPRRefCheckout: false,
      Author: pull.author,
      Body: description,
      // Atlantis applies only open pulls, and its receivers expect no other.
      State: 0,
      BaseRepo: repo,
    },
  };
}

export function slackMessage(news: ApplyNews, channel: string, description: string) {
  const { project, pull, outcome } = news;
  const failure = outcome === 'unknown' ? 'has an unknown outcome' : 'failed';
  const verdict = outcome === 'applied' ? 'succeeded' : failure;
  const label = `${isDriftFix(pull) ? `${pullName(pull.number)} in ` : ''}${repoNameOf(news.repoId)}`;
  const text = `Apply ${verdict} for <${escapeForSlack(pull.url)}|${label}>`;
  const excerpt = Array.from(description).slice(0, SLACK_DESCRIPTION_LENGTH).join('');
  const fields = [
    slackField('Workspace', project.workspace, 'short'),
    slackField('Branch', pull.headBranch, 'short'),
    slackField('User', news.user, 'short'),
    slackField('Directory', project.dir === '.' ? '/' : project.dir, 'short'),
    ...(excerpt === '' ? [] : [slackField('Description', excerpt, 'long')]),
  ];
  const color = outcome === 'applied' ? 'good' : 'danger';
  return slackAttachment(channel, { color, text, fields });
}
