import { COMMENT_FLAGS } from './comment-flags.js';
import { CONVERSATION_FLAGS } from './conversation-flags.js';
import { GITHUB_APP_FLAGS } from './github-app-flags.js';
import { GITLAB_FLAGS } from './gitlab-flags.js';
import { HTTP_FLAGS } from './http-flags.js';
import { DOWNLOAD_FLAGS, ENGINE_FLAGS } from './engine-flags.js';
import { REPO_FLAGS } from './repo-flags.js';
import { LIMIT_FLAGS } from './limit-flags.js';
import { SCALE_FLAGS, STORE_FLAGS, WORKER_ONLY_FLAGS } from './scale-flags.js';
import { SIGN_IN_FLAGS } from './sign-in-flags.js';
import { off, on } from './switches.js';

export interface Flag {
  name: string;
  description: string;
  /** Takes no value, or `=true` or `=false`. */
  boolean?: boolean;
  /** Takes values separated by commas, and may be repeated. */
  list?: boolean;
  /** Takes YAML or JSON, which `--config` may hold in place. */
  yaml?: boolean;
  /** The default, as `--help` shows it. */
  defaultText?: string;
  /** `defaultText` describes what happens without the flag, and is not a value for it. */
  defaultIsProse?: boolean;
}

const TABLE = [
  { name: 'config', description: 'YAML file whose keys are flag names' },
  { name: 'repo-config', description: 'path of repos.yaml' },
  { name: 'repo-config-json', description: 'the contents of repos.yaml, as JSON' },
  {
    name: 'repo-allowlist',
    description: 'repositories to serve, such as github.com/acme/* (required)',
    list: true,
  },
  { name: 'atlantis-url', description: 'address at which people and the forge reach this server' },
  {
    name: 'identity-issuer',
    description: 'address at which clouds reach it, if not --atlantis-url',
  },
  {
    name: 'host',
    description: 'address to listen on',
    defaultText: 'all interfaces',
    defaultIsProse: true,
  },
  { name: 'port', description: 'port to listen on; 0 picks a free one', defaultText: '4141' },
  {
    name: 'data-dir',
    description: 'directory for the database, mirrors and sealed plans',
    defaultText: '~/.planlock',
  },
  {
    name: 'encryption-key-file',
    description: '32-byte keys in base64, one a line, newest first',
    defaultText: 'made in the data dir',
    defaultIsProse: true,
  },
  { name: 'log-level', description: 'debug, info, warn or error', defaultText: 'info' },
  {
    name: 'api-secret',
    description: 'X-Atlantis-Token that may read, plan and apply what is approved',
  },
  { name: 'gh-user', description: 'GitHub login of the bot' },
  { name: 'gh-token', description: "the GitHub bot's token" },
  { name: 'gh-token-file', description: "file that holds the GitHub bot's token" },
  { name: 'gh-webhook-secret', description: "secret of GitHub's webhooks" },
  {
    name: 'gh-hostname',
    description: 'host name or URL of GitHub Enterprise',
    defaultText: 'github.com',
  },
  { name: 'gh-writes-per-minute', description: 'most writes to GitHub in a minute; 0: no limit' },
  { name: 'gh-writes-per-hour', description: 'most writes to GitHub in an hour; 0: no limit' },
  ...GITHUB_APP_FLAGS,
  { name: 'gitea-user', description: 'Gitea or Forgejo login of the bot' },
  { name: 'gitea-token', description: "the Gitea bot's token" },
  { name: 'gitea-webhook-secret', description: "secret of Gitea's webhooks" },
  {
    name: 'gitea-base-url',
    description: 'URL of Gitea or Forgejo',
    defaultText: 'https://gitea.com',
  },
  ...GITLAB_FLAGS,
  {
    name: 'executable-name',
    description: 'word that starts a command in a comment',
    defaultText: 'atlantis',
  },
  {
    name: 'vcs-status-name',
    description: 'first part of commit status names',
    defaultText: 'atlantis',
  },
  {
    name: 'allow-commands',
    description: 'commands that comments may give, or all',
    list: true,
    defaultText: 'version,plan,apply,unlock,approve_policies,cancel',
  },
  ...COMMENT_FLAGS,
  off('enable-policy-checks', 'check every plan against the policies in the repo config'),
  off('quiet-policy-checks', 'leave policies that passed out of plan comments'),
  off('allow-fork-prs', 'let a writer plan pull requests from forks'),
  off('allow-draft-prs', 'plan draft pull requests automatically'),
  off('disable-autoplan', 'plan only when a comment asks'),
  on('autoplan-modules', 'plan every user of a changed local module'),
  {
    name: 'checkout-strategy',
    description: 'merge plans the head merged into the base; branch plans the head alone',
    defaultText: 'merge',
  },
  {
    name: 'default-tf-distribution',
    description: 'terraform or opentofu',
    defaultText: 'whichever is installed, Terraform if both',
    defaultIsProse: true,
  },
  off('fail-on-pre-workflow-hook-error', 'do not plan or apply after a pre hook has failed'),
  ...CONVERSATION_FLAGS,
  ...ENGINE_FLAGS,
  { name: 'parallel-pool-size', description: 'number of runs at once', defaultText: '15' },
  {
    name: 'provider-mirror',
    description: 'unpacked filesystem mirror, then the only source of providers',
  },
  { name: 'plan-ttl', description: 'how long a plan can be applied', defaultText: '24h' },
  {
    name: 'run-timeout',
    description: 'one duration for both phases, or plan=30m,apply=2h',
    list: true,
    defaultText: 'plan=1h,apply=none',
  },
  { name: 'sandbox', description: 'bubblewrap or none', defaultText: 'bubblewrap' },
  { name: 'sandbox-mount', description: 'paths that runs may read', list: true },
  { name: 'pass-env', description: 'globs of server variables that both phases get', list: true },
  {
    name: 'lease-timeout',
    description: 'silence after which a worker counts as lost',
    defaultText: '60s',
  },
  {
    name: 'reconcile-interval',
    description: 'how often to look for missed webhooks and lost work',
    defaultText: '60s',
  },
  ...LIMIT_FLAGS,
  ...HTTP_FLAGS,
  ...STORE_FLAGS,
  ...SCALE_FLAGS,
  ...REPO_FLAGS,
  ...SIGN_IN_FLAGS,
  ...WORKER_ONLY_FLAGS,
] as const satisfies readonly Flag[];

export type FlagName = (typeof TABLE)[number]['name'];

export const ALL_FLAGS: readonly Flag[] = TABLE;

const flagsNamed = (...names: FlagName[]): Flag[] =>
  TABLE.filter(({ name }) => names.includes(name));

export const SERVER_FLAGS = ALL_FLAGS.filter(
  (flag) => !WORKER_ONLY_FLAGS.some(({ name }) => name === flag.name),
);

/** Enough to open the stored data. */
export const STORAGE_FLAGS: Flag[] = [
  ...flagsNamed('config', 'data-dir', 'encryption-key-file'),
  ...STORE_FLAGS,
];

export const WORKER_FLAGS: Flag[] = [
  ...WORKER_ONLY_FLAGS,
  ...LIMIT_FLAGS,
  { name: 'redis-url', description: "the servers' --redis-url (required)" },
  { name: 'data-dir', description: "directory for runs' workspaces", defaultText: '~/.planlock' },
  ...DOWNLOAD_FLAGS,
  ...flagsNamed('config', 'host', 'log-level', 'parallel-pool-size', 'provider-mirror'),
  ...flagsNamed('sandbox', 'sandbox-mount', 'pass-env'),
];
