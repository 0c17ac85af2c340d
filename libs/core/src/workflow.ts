export type Phase = 'plan' | 'apply';

export type EngineName = 'terraform' | 'opentofu';

export interface EngineVersion {
  name: EngineName;
  version: string;
}

export type Step =
  | { kind: 'init' | 'plan' | 'apply'; extraArgs: string[] }
  | { kind: 'run'; command: string; output: 'show' | 'hide' }
  | { kind: 'env'; name: string; value: string }
  | { kind: 'env-command'; name: string; command: string };

export type Workflow = Record<Phase, Step[]>;

export const DEFAULT_WORKFLOW: Workflow = {
  plan: [
    { kind: 'init', extraArgs: [] },
    { kind: 'plan', extraArgs: [] },
  ],
  apply: [{ kind: 'apply', extraArgs: [] }],
};

/** Where a worker finds a credential. The server passes references on without reading them. */
export type CredentialSource = { value: string } | { fromEnv: string } | { fromFile: string };

export interface Credentials {
  env: Record<string, CredentialSource>;
}
