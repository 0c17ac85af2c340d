import type { CommandName } from '#core/command';
import type { Credentials, EngineName, Phase, Workflow } from '#core/workflow';

export interface ForgeSettings {
  kind: 'gitea' | 'github';
  /** The forge's web address, without a trailing slash. */
  baseUrl: string;
  user: string;
  token: string;
  webhookSecret: string;
}

/** What opens the stored data. Paths are absolute. */
export interface StorageSettings {
  dataDir: string;
  /** Null means the key file in the data dir, made at first start. */
  encryptionKeyFile: string | null;
}

/** How a worker runs things. Paths are absolute. */
export interface ExecutionSettings {
  sandbox: 'bubblewrap' | 'none';
  sandboxMounts: string[];
  providerMirror: string | null;
  /** Globs over the names of the process's own variables, given to both phases. */
  passEnv: string[];
  /** Variables that `passEnv` never hands on, because a credentials rule reads them. */
  reservedEnv: string[];
  poolSize: number;
}

export interface ServerSettings {
  /** Null means all interfaces. */
  host: string | null;
  /** Zero picks a free port. */
  port: number;
  logLevel: 'debug' | 'info' | 'warn' | 'error';
  apiSecret: string | null;
  storage: StorageSettings;
  execution: ExecutionSettings;
  forges: ForgeSettings[];
  repoAllowlist: string[];
  repoConfig: ServerRepoConfig;
  executableName: string;
  statusName: string;
  allowedCommands: CommandName[];
  allowForkPulls: boolean;
  allowDraftPulls: boolean;
  autoplan: boolean;
  autoplanModules: boolean;
  checkoutStrategy: 'merge' | 'branch';
  /** Null means whichever is installed, Terraform if both are. */
  defaultEngine: EngineName | null;
  planTtlMs: number;
  runTimeoutMs: Record<Phase, number | null>;
  leaseTimeoutMs: number;
  reconcileIntervalMs: number;
}

/** A valid `repos.yaml`. Read it through `resolveRepo` and `resolveProject`. */
export interface ServerRepoConfig {
  repos: unknown[];
}

export interface RepoSettings {
  /** Pulls into other branches are ignored. Null: all are planned, the default branch's applied. */
  branch: RegExp | null;
}

export interface ApprovalRule {
  count: number;
  /** The count for a plan that destroys something; never below `count`. */
  onDestroy: number;
  /** If any are named, an approver must be in one of them. */
  teams: string[];
  allowSelf: boolean;
}

/** What the server's config says of one directory and workspace. */
export interface ProjectSettings {
  workflow: Workflow;
  credentials: Record<Phase, Credentials>;
  approvals: ApprovalRule;
  requireMergeable: boolean;
  managedState: boolean;
  unverifiedApply: boolean;
}
