/** What the server's settings ask of the bot, beyond plans and applies. */
export interface Needs {
  teams: boolean;
  automerge: boolean;
  mergeable: boolean;
  reactions: boolean;
  issues: boolean;
}

/** A scope, a permission or a role, under the forge's own name for it. */
export interface Grant {
  name: string;
  purpose: string;
  /** Null if the forge does not tell. */
  held: boolean | null;
  /** Without it the server works, but sees less. */
  isOptional?: boolean;
}

export interface Grants {
  grants: Grant[];
  /** How to add one, as a sentence. */
  howToGrant: string;
}

export interface AccountFacts extends Grants {
  /** Null if the forge does not tell. */
  login: string | null;
  /** Epoch milliseconds. */
  expiresAt: number | 'never' | 'unknown';
}

export interface AccessFacts extends Grants {
  defaultBranch: string;
  isArchived: boolean;
}

export interface Delivery {
  at: number;
  /** The HTTP status of the answer, or zero if none came. */
  status: number;
}

export interface Hook {
  url: string;
  isActive: boolean;
  /** Those that the server needs and the hook lacks, under the forge's names. */
  missingEvents: string[];
  /** Others that it lacks, for which polling makes up. */
  polledEvents?: string[];
  /** Null if every branch is reported. */
  branchFilter: string | null;
  verifiesTls: boolean;
  /** False if the server could not read what it sends. */
  hasUsableFormat: boolean;
  /** Newest first. Null if the forge does not show them. */
  deliveries: Delivery[] | null;
}

export interface HookFacts {
  hooks: Hook[];
  /** The places whose hooks the bot may not list, such as "the organisation". */
  hidden: string[];
}

export type BranchConcern =
  | { kind: 'direct-push' | 'force-push' | 'admins-bypass' | 'skipped-passes' }
  | { kind: 'locked' | 'bot-cannot-merge' | 'status-from-other-app' }
  /** The status is required only by a pattern that anyone's status can satisfy. */
  | { kind: 'wide-pattern' }
  /** A requirement of which `mergeable` cannot tell whether it is met. */
  | { kind: 'unjudged'; rule: string };

export interface BranchFacts {
  isProtected: boolean;
  requiresStatus: boolean;
  /** The names or patterns of all required statuses. */
  requiredContexts: string[];
  concerns: BranchConcern[];
  /** Settings that the bot may not read. */
  unseen: string[];
  /** How to require the status, as a sentence. */
  howToRequire: string;
}

/** Reads how a forge is set up for the bot. It changes nothing there, and fails as `Forge` does. */
export interface ForgeInspector {
  readAccount(needs: Needs): Promise<AccountFacts>;
  readAccess(repo: string, needs: Needs): Promise<AccessFacts>;
  /** `isOurs` picks the hooks whose deliveries are worth a request. */
  readHooks(repo: string, isOurs: (url: string) => boolean): Promise<HookFacts>;
  readBranch(repo: string, branch: string, status: string): Promise<BranchFacts>;
}
