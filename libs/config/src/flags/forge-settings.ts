import { hostOf } from '../forge-host.js';
import type { ForgeSettings } from '../settings.js';
import type { FlagName } from './flag-table.js';
import type { FlagValues } from './flag-values.js';
import { hasGithubApp, readGithubApp } from './read-github-app.js';
import { readGithubWriteLimits } from './read-write-limits.js';

const GITHUB_FLAGS: FlagName[] = ['gh-user', 'gh-token', 'gh-token-file', 'gh-webhook-secret'];
const GITEA_FLAGS: FlagName[] = ['gitea-user', 'gitea-token', 'gitea-webhook-secret'];
const GITLAB_FLAGS: FlagName[] = ['gitlab-user', 'gitlab-token', 'gitlab-webhook-secret'];
const ADDRESS_FLAGS = {
  github: 'gh-hostname',
  gitea: 'gitea-base-url',
  gitlab: 'gitlab-hostname',
} as const;

function required(values: FlagValues, name: FlagName, remedy: string): string {
  if (!values.isGiven(name)) values.refuse(name, `is required. ${remedy}`);
  return values.text(name);
}

function readIdentity(values: FlagValues, prefix: 'gh' | 'gitea' | 'gitlab') {
  return {
    user: required(values, `${prefix}-user`, "Give the bot's login.").replace(/^@/, ''),
    webhookSecret: required(
      values,
      `${prefix}-webhook-secret`,
      'Make one with `openssl rand -hex 32`, and set it on the webhook too.',
    ),
  };
}

/** An HTTP client would quote a token that is not a valid header value in its error. */
function checkedToken(values: FlagValues, name: FlagName, text: string): string {
  const token = text.trim();
  if (!/^[!-~]+$/.test(token)) values.refuse(name, 'must give one token, without spaces.');
  return token;
}

function readToken(values: FlagValues, name: FlagName): string {
  const token = required(values, name, "Give the bot's access token.");
  return token && checkedToken(values, name, token);
}

async function readGithubToken(values: FlagValues): Promise<string> {
  if (!values.isGiven('gh-token-file')) return readToken(values, 'gh-token');
  if (values.isGiven('gh-token'))
    values.refuse('gh-token', 'and `--gh-token-file`: give only one.');
  const file = await values.file('gh-token-file');
  return file ? checkedToken(values, 'gh-token-file', file.text) : '';
}

async function readGithub(values: FlagValues): Promise<ForgeSettings> {
  const host = values.text('gh-hostname');
  const baseUrl = values.url('gh-hostname', host.includes('://') ? host : `https://${host}`);
  return {
    kind: 'github',
    baseUrl,
    writeLimits: readGithubWriteLimits(values, baseUrl),
    ...(hasGithubApp(values)
      ? await readGithubApp(values)
      : { ...readIdentity(values, 'gh'), token: await readGithubToken(values) }),
  };
}

function readGitea(values: FlagValues): ForgeSettings {
  return {
    kind: 'gitea',
    baseUrl: values.url('gitea-base-url'),
    ...readIdentity(values, 'gitea'),
    token: readToken(values, 'gitea-token'),
  };
}

function readGitlab(values: FlagValues): ForgeSettings {
  const host = values.text('gitlab-hostname');
  return {
    kind: 'gitlab',
    baseUrl: values.url('gitlab-hostname', host.includes('://') ? host : `https://${host}`),
    ...readIdentity(values, 'gitlab'),
    token: readToken(values, 'gitlab-token'),
  };
}

function refuseSharedHosts(values: FlagValues, forges: ForgeSettings[]): void {
  for (const [index, forge] of forges.entries()) {
    const other = forges.slice(0, index).find((earlier) => hostOf(earlier) === hostOf(forge));
    if (!other) continue;
    values.refuse(
      ADDRESS_FLAGS[forge.kind],
      `has the same host as \`--${ADDRESS_FLAGS[other.kind]}\`. A repository's id has no port, so give each forge its own host name.`,
    );
  }
}

export async function readForges(values: FlagValues): Promise<ForgeSettings[]> {
  const forges: ForgeSettings[] = [];
  if (hasGithubApp(values) || GITHUB_FLAGS.some((name) => values.isGiven(name)))
    forges.push(await readGithub(values));
  else if (values.isGiven('gh-hostname')) values.warn('gh-hostname', 'needs `--gh-user` to count.');
  if (GITEA_FLAGS.some((name) => values.isGiven(name))) forges.push(readGitea(values));
  else if (values.isGiven('gitea-base-url')) {
    values.warn('gitea-base-url', 'needs `--gitea-user` to count.');
  }
  if (GITLAB_FLAGS.some((name) => values.isGiven(name))) forges.push(readGitlab(values));
  else if (values.isGiven('gitlab-hostname')) {
    values.warn('gitlab-hostname', 'needs `--gitlab-user` to count.');
  }

  if (forges.length === 0) {
    values.refuse(
      'gh-user',
      'or `--gitlab-user` or `--gitea-user` is required. Give it with the token and webhook secret of that forge.',
    );
  }
  refuseSharedHosts(values, forges);
  return forges;
}
