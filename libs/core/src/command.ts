import { HAZARD_RULES } from './hazard.js';
import type { ProjectSelector } from './project.js';

export const COMMAND_NAMES = [
  'plan',
  'apply',
  'approve',
  'approve_policies',
  'resolve',
  'unlock',
  'cancel',
] as const;
export type CommandName = (typeof COMMAND_NAMES)[number];

/** What can block an apply until an approver names it in `approve --accept`. */
export const ACCEPTANCES = ['state-moved', ...HAZARD_RULES] as const;
export type Acceptance = (typeof ACCEPTANCES)[number];

export type Command =
  | { name: 'plan'; selector: ProjectSelector; args: string[] }
  | { name: 'approve'; selector: ProjectSelector; accept: Acceptance[] }
  /** A null `policySet` means every set. `clear` takes approvals back. */
  | {
      name: 'approve_policies';
      selector: ProjectSelector;
      policySet: string | null;
      clear: boolean;
    }
  | { name: 'apply' | 'resolve' | 'unlock' | 'cancel'; selector: ProjectSelector };

export type ParsedComment =
  | { kind: 'ignored' }
  | { kind: 'command'; command: Command }
  /** `text` is finished Markdown, with the user's own words escaped. */
  | { kind: 'help' | 'invalid'; text: string };

export interface GrammarOptions {
  executableName: string;
  botUser: string;
  allowedCommands: readonly CommandName[];
}
