import type { Shell } from './workflow.js';

export type HookTime = 'pre' | 'post';

export const HOOK_COMMANDS = ['plan', 'apply'] as const;
export type HookCommand = (typeof HOOK_COMMANDS)[number];

export interface Hook {
  command: string;
  /** Names its commit status. */
  description: string;
  shell?: Shell;
}

/** As `repos.yaml` has it. */
export interface DeclaredHook extends Omit<Hook, 'description'> {
  description?: string;
  commands: readonly HookCommand[];
}

export type DeclaredHooks = Record<HookTime, DeclaredHook[]>;

/** What makes a plan-phase run one of hooks, which has no project and leaves no plan. */
export interface HookOrder {
  when: HookTime;
  command: HookCommand;
  hooks: Hook[];
  /** What `-p` named. */
  projectName: string | null;
  /** For post hooks: some of the command failed or was refused. */
  hasErrors: boolean;
}

export interface HooksResult {
  outcome: 'hooks-ran';
  /** One for each hook up to the first that failed. `text` is its status, or the end of its output. */
  ends: { succeeded: boolean; text: string }[];
  /** Of the files that were uploaded in place of a bundle. Null if there are none. */
  filesDigest: string | null;
}

/** Only what is written before a plan can reach projects. */
export function keepsFiles({ when, command }: Pick<HookOrder, 'when' | 'command'>): boolean {
  return when === 'pre' && command === 'plan';
}
