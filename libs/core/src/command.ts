import { HAZARD_RULES } from './hazard.js';
import type { ProjectSelector } from './project.js';
import type { RecoveryRequest } from './recovery.js';

export const COMMAND_NAMES = [
  'plan',
  'apply',
  'approve',
  'approve_policies',
  'resolve',
  'recover',
  'abandon',
  'unlock',
  'cancel',
  'version',
  'import',
  'state',
] as const;
export type CommandName = (typeof COMMAND_NAMES)[number];

/** What can block an apply until an approver names it in `approve --accept`. */
export const ACCEPTANCES = ['state-moved', ...HAZARD_RULES] as const;
export type Acceptance = (typeof ACCEPTANCES)[number];

/** In order of preference. */
export const MERGE_METHODS = ['merge', 'rebase', 'squash'] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

export interface AutomergeFlags {
  disabled: boolean;
  method: MergeMethod | null;
}

/** What is a command's own. */
export type CommandBody =
  | { name: 'plan'; args: string[] }
  | { name: 'apply'; automerge?: AutomergeFlags }
  | { name: 'approve'; accept: Acceptance[] }
  /** A null `policySet` means every set. `clear` takes approvals back. */
  | { name: 'approve_policies'; policySet: string | null; clear: boolean }
  | { name: 'import'; address: string; id: string; args: string[] }
  /** `state rm`, the only subcommand. */
  | { name: 'state'; addresses: string[] }
  | { name: 'recover'; request: RecoveryRequest }
  | { name: 'resolve' | 'abandon' | 'unlock' | 'cancel' | 'version' };

export type Command = CommandBody & { selector: ProjectSelector; verbose?: true };

export type ParsedComment =
  | { kind: 'ignored' }
  | { kind: 'command'; command: Command }
  /** `text` is finished Markdown, with the user's own words escaped. */
  | { kind: 'help' | 'invalid'; text: string };

export interface GrammarOptions {
  executableName: string;
  botUser: string;
  allowedCommands: readonly CommandName[];
  /** Without them, Atlantis's defaults. */
  rules?: CommentRules;
}

/** What the server's flags allow in a comment. */
export interface CommentRules {
  /** `-p` may be a regular expression. */
  regexpProjects: boolean;
  /** `apply` may go without `-d`, `-w` or `-p`. */
  applyAll: boolean;
  blockedArgs: readonly string[];
  /** Absolute directories outside the repository from which `-var-file` may read. */
  varFileDirs: readonly string[];
}

export const DEFAULT_COMMENT_RULES: CommentRules = {
  regexpProjects: false,
  applyAll: true,
  blockedArgs: [],
  varFileDirs: [],
};
