export type Phase = 'plan' | 'apply';

export type EngineName = 'terraform' | 'opentofu';

export interface EngineVersion {
  name: EngineName;
  version: string;
}

export type CustomStep =
  | { kind: 'run'; command: string; output: 'show' | 'hide' }
  | { kind: 'env'; name: string; value: string }
  | { kind: 'env-command'; name: string; command: string };

export type Step =
  | { kind: 'init' | 'plan' | 'apply'; extraArgs: string[] }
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
}
