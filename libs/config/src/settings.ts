import type { CommandName, CommentRules } from '#core/command';
import type { Severities } from '#core/hazard';
import type { DeclaredHooks } from '#core/hooks';
import type { NetworkRule } from '#core/network';
import type { Policies } from '#core/policy';
import type { RunLimits } from '#core/run-limits';
import type { SourceRules } from '#core/sources';
import type { Credentials, Phase, PolicyStep, Step, Workflow } from '#core/workflow';
import type { ConversationSettings } from './conversation-settings.js';
import type { DownloadSettings, EngineSettings } from './engine-settings.js';
import type { GithubAppSettings } from './github-app-settings.js';
import type { Glob } from './glob.js';
import type { HttpSettings } from './http-settings.js';
import type { OverridableSettings } from './overridable.js';
import type { DriftRule } from './repos/drift.js';
import type { RepoFileKeys, RepoFlags, RepoReading } from './repos/repo-keys.js';
import type { SignInSettings } from './sign-in-settings.js';
import type { WriteLimit } from './write-limits.js';

export interface ForgeSettings {
  kind: 'gitea' | 'github' | 'gitlab';
  /** The forge's web address, without a trailing slash. */
  baseUrl: string;
  user: string;
  token: string;
  webhookSecret: string;
  /** With one, `token` is empty and `user` is only the name that git signs in with. */
  app?: GithubAppSettings;
  writeLimits?: WriteLimit[];
}

/** What opens the stored data. Paths are absolute. */
export interface StorageSettings {
  dataDir: string;
  /** Null means the key file in the data dir, made at first start. */
  encryptionKeyFile: string | null;
  /** Null means SQLite in the data dir. */
  databaseUrl: string | null;
  artifacts: ArtifactLocation;
}

export type ArtifactLocation =
  | { kind: 'directory'; dir: string }
  | { kind: 's3'; bucket: string; prefix: string; endpoint: string | null };

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** How a worker runs things. Paths are absolute. */
export interface ExecutionSettings {
  sandbox: 'bubblewrap' | 'none';
  sandboxMounts: string[];
  providerMirror: string | null;
  /** Globs over the names of the process's own variables, given to both phases. */
  passEnv: string[];
  /** Invisible to runs, even under a directory that they see. */
  hiddenPaths: string[];
  poolSize: number;
  limits: RunLimits;
}

export interface ServerSettings extends EngineSettings {
  /** Null means all interfaces. */
  host: string | null;
  /** Zero picks a free port. */
  port: number;
  /** Where people and the forge reach this server, without a trailing slash. Only shown, never called. */
  publicUrl: string | null;
  /** The `iss` of runs' identity tokens. */
  identityIssuer: string | null;
  logLevel: LogLevel;
  apiSecret: string | null;
  signIn: SignInSettings;
  http: HttpSettings;
  storage: StorageSettings;
  execution: ExecutionSettings;
  /** Null means a queue in the process. */
  redisUrl: string | null;
  embeddedWorkers: boolean;
  workerTokens: Record<Phase, string[]>;
  forges: ForgeSettings[];
  repoAllowlist: string[];
  repoConfig: ServerRepoConfig;
  executableName: string;
  statusName: string;
  allowedCommands: CommandName[];
  commentRules: CommentRules;
  /** Plan comments leave out the policy sets that passed. */
  quietPolicyChecks: boolean;
  conversation: ConversationSettings;
  allowForkPulls: boolean;
  allowDraftPulls: boolean;
  failOnPreHookError: boolean;
  autoplan: boolean;
  autoplanModules: boolean;
  checkoutStrategy: 'merge' | 'branch';
  planTtlMs: number;
  runTimeoutMs: Record<Phase, number | null>;
  leaseTimeoutMs: number;
  reconcileIntervalMs: number;
  /** Null means for ever. */
  retentionMs: { logs: number | null; runs: number | null };
}

export interface WorkerSettings {
  role: Phase;
  /** Without a trailing slash. */
  serverUrl: string;
  token: string;
  redisUrl: string;
  dataDir: string;
  /** Null means all interfaces. */
  host: string | null;
  /** Null means that the worker does not listen. */
  healthPort: number | null;
  downloads: DownloadSettings;
  logLevel: LogLevel;
  execution: ExecutionSettings;
}

/** A valid `repos.yaml`. Read it through `resolveRepo` and `resolveProject`. */
export interface ServerRepoConfig {
  repos: RepoEntry[];
  /** `workflows.default`, if the file replaces the built-in one. */
  defaultWorkflow?: Stages;
  workflows?: ReadonlyMap<string, Stages>;
  flags?: RepoFlags;
  /** Absent while policy checks are off. */
  policies?: ServerPolicies;
  /** A line for the shell that says who may give which command. */
  teamAuthz?: string;
  /** A further path for `/metrics`. */
  metricsPath?: string;
}

export type ServerPolicies = Pick<Policies, 'sets' | 'defaultRule' | 'conftestVersion'>;

export interface Stages extends Workflow {
  policyCheck?: PolicyStep[];
  /** Absent means `init` and `import`. */
  import?: Step[];
  /** Absent means `init` and `state_rm`. */
  stateRm?: Step[];
}

/** A regular expression in RE2's syntax, which matches in linear time. */
export interface Pattern {
  readonly source: string;
  test(text: string): boolean;
}

/** A key that is undefined leaves the value of an earlier matching entry in place. */
export interface RepoEntry extends RepoFileKeys {
  id: string | Pattern;
  branch?: Pattern;
  workflow?: Stages;
  managedState?: boolean;
  hooks?: DeclaredHooks;
  rules: Rule[];
}

export type ApplyWhen = 'before_merge' | 'after_merge';

export interface Rule {
  dir: Glob;
  workspace?: Glob;
  credentials: Record<Phase, Credentials>;
  approvals: Partial<ApprovalRule>;
  hazards: Severities;
  /** Null switches it off. */
  drift?: DriftRule | null;
  network?: NetworkRule;
  unverifiedApply?: boolean;
  verifyBeforeApply?: boolean;
  applyWhen?: ApplyWhen;
  sources?: SourceRules;
}

export interface RepoSettings extends RepoReading {
  /** Pulls into other branches are ignored. Null: all are planned, the default branch's applied. */
  branch: Pattern | null;
}

export interface ApprovalRule {
  count: number;
  /** The count for a plan that destroys something; never below `count`. */
  onDestroy: number;
  /** If any are named, an approver must be in one of them. */
  teams: string[];
  allowSelf: boolean;
}

/** What the server's config, and the repository's where it may, say of one project. */
export interface ProjectSettings extends OverridableSettings {
  workflow: Workflow;
  credentials: Record<Phase, Credentials>;
  approvals: ApprovalRule;
  hazards: Severities;
  /** Absent if the network is not restricted. */
  network?: NetworkRule;
  policies: Policies | null;
  requireMergeable: boolean;
  managedState: boolean;
  unverifiedApply: boolean;
  verifyBeforeApply: boolean;
  applyWhen: ApplyWhen;
  sources?: SourceRules;
}
