import type { Identities } from './identity.js';

export type Phase = 'plan' | 'apply';

export type EngineName = 'terraform' | 'opentofu';

export interface EngineVersion {
  name: EngineName;
  version: string;
  /** The constraint, if this was the newest release to meet it. */
  newestOf?: string;
}

/** A program and its arguments, which the command follows. Absent means `/bin/sh -c`. */
export type Shell = [string, ...string[]];

/** `regex` is in RE2's syntax. */
export type OutputFilter = 'strip_refreshing' | { regex: string };

export type CustomStep =
  | {
      kind: 'run';
      command: string;
      output: 'show' | 'hide';
      filters?: OutputFilter[];
      shell?: Shell;
    }
  | { kind: 'multienv'; command: string; output: 'show' | 'hide'; shell?: Shell }
  | { kind: 'env'; name: string; value: string }
  | { kind: 'env-command'; name: string; command: string; shell?: Shell };

export type Step =
  | { kind: 'init' | 'plan' | 'apply'; extraArgs: string[] }
  | { kind: 'import' | 'state_rm'; extraArgs: string[] }
  | { kind: 'fmt' | 'validate'; extraArgs: string[] }
  | { kind: 'show'; extraArgs: string[] }
  | CustomStep;

export type PolicyStep = { kind: 'show' | 'policy_check'; extraArgs: string[] } | CustomStep;

export type Workflow = Record<Phase, Step[]>;

export const DEFAULT_WORKFLOW: Workflow = {
  plan: [
    { kind: 'init', extraArgs: [] },
    { kind: 'plan', extraArgs: [] },
  ],
  apply: [{ kind: 'apply', extraArgs: [] }],
};

export const DEFAULT_POLICY_STEPS: PolicyStep[] = [
  { kind: 'show', extraArgs: [] },
  { kind: 'policy_check', extraArgs: [] },
];

/** Where a worker finds a credential. The server passes references on without reading them. */
export type CredentialSource = { value: string } | { fromEnv: string } | { fromFile: string };

export interface Credentials {
  env: Record<string, CredentialSource>;
  /** Absent if there are none. */
  identities?: Identities;
}
