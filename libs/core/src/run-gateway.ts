import type { Readable } from 'node:stream';
import { UserError } from './errors.js';
import type { NetworkRefusals, NetworkRule } from './network.js';
import type { GeneratedFile } from './generated-files.js';
import type { HookOrder, HooksResult } from './hooks.js';
import type { IdentityTokens, IssuedIdentity } from './identity.js';
import type { LogText } from './log-text.js';
import type { StateOperation } from './operation.js';
import type { PlanReview } from './plan-review.js';
import type { PolicyCheckSpec, PolicyResult } from './policy.js';
import type { ProjectRef } from './project.js';
import type { Findings, RecoveryInput } from './recovery.js';
import type { SourceChanges } from './source-changes.js';
import type { InitAccess, SourceRules } from './sources.js';
import type { Credentials, EngineVersion, Phase, Step, Workflow } from './workflow.js';

/** Proof of a claim. It never enters a sandbox. */
export interface Lease {
  runId: string;
  token: string;
}

/** A data key, and the authenticated data that ties a ciphertext to its owner. */
export interface SealKey {
  keyBase64: string;
  context: string;
}

/** What Atlantis tells custom steps about the pull. */
export interface PullContext {
  number: number;
  url: string;
  author: string;
  baseRepo: string;
  baseBranch: string;
  headRepo: string;
  headBranch: string;
  headSha: string;
}

/** The `http` backend that holds a managed state. A plan's password can only read. */
export interface ManagedStateAccess {
  address: string;
  username: string;
  password: string;
}

interface RunSpecBase {
  lease: Lease;
  project: ProjectRef;
  pull: PullContext;
  actor: string;
  /** The commit that `readSource` delivers; an apply gets the one that was planned. */
  commitSha: string;
  /** What pre hooks did to that commit's files. Null if the server has lost it. */
  generated?: GeneratedFile[] | null;
  /** What the forge says of the pull, for custom steps. */
  standing?: { approved: boolean; mergeable: boolean };
  /** Equal for a plan and its apply, and safe as a directory name. */
  workspaceId: string;
  /** The run fails if the worker cannot get exactly this. */
  engine: EngineVersion;
  workflow: Workflow & { import?: Step[]; stateRm?: Step[] };
  /** To preview or carry out, in place of a plan. */
  operation?: StateOperation;
  /** Lets a custom workflow apply without the saved plan. */
  unverifiedApply: boolean;
  sources?: SourceRules;
  /** This phase's credentials only. */
  credentials: Credentials;
  /** The first tokens for `credentials.identities`. */
  identity?: IssuedIdentity;
  /** What any credentials rule reads. No run sees these, except through its own `credentials`. */
  withheld: { variables: string[]; files: string[] };
  managedState: ManagedStateAccess | null;
  /** Absent if the network is not restricted. */
  network?: NetworkRule;
  timeoutMs: number | null;
  bundleKey: SealKey;
}

/** The managed state of a project that now declares a backend. */
export interface StateToCarry {
  version: number;
  text: string;
}

export interface PlanRunSpec extends RunSpecBase {
  phase: 'plan';
  /** The words after `--`, already checked against the allow-list. */
  args: string[];
  /** From `--var-file-allowlist`. */
  varFileDirs?: readonly string[];
  /** Null if the base cannot be compared with. */
  sourceChanges: SourceChanges | null;
  /** Absent if the project has no policies. */
  policies?: PolicyCheckSpec;
  initAccess?: InitAccess;
  /** The review is to say why the plan differs from the world. */
  findsDrift?: true;
  /** These run in place of the workflow. */
  hooks?: HookOrder;
  /** The pull deletes the directory: the commit is the base, and the plan must be a destroy plan. */
  removal?: true;
  /** Its apply records something on the server, so the plan is kept even without changes. */
  applyEvenIfUnchanged?: true;
  stateToCarry?: StateToCarry;
  /** Only the result is wanted: no bundle is sealed. */
  check?: true;
  recovery?: RecoveryInput;
}

export interface ApplyRunSpec extends RunSpecBase {
  phase: 'apply';
  rescuedStateKey: SealKey;
}

export type RunSpec = PlanRunSpec | ApplyRunSpec;

/** Where a plan's state lives, as `init` resolved it. */
export interface StateLocation {
  /** The backend's type, or `managed`. */
  backend: string;
  /** A digest of what locates the state, workspace included and credentials left out. */
  locationDigest: string;
  /** The state would be written somewhere that is wiped after the run. */
  throwAway: boolean;
  /** Null while the state is empty. */
  lineage: string | null;
  /** Set by the server: it is that directory's managed state, and nobody has accepted the move. */
  renamedFrom?: string;
  /** Set by the server: a managed state is to be pushed here. */
  movesOut?: true;
}

export type PlanResult =
  | {
      outcome: 'changes' | 'no-changes';
      review: PlanReview;
      state: StateLocation;
      /** The worker's part of the fingerprint: unmasked changes, modules, provider versions. */
      contentDigest: string;
      /** False when `unverifiedApply` let a workflow through that does not apply the saved plan. */
      verified: boolean;
      /** The backend lacks the workspace, so this is no plan but the proposal to create it. */
      createsWorkspace?: true;
      /** It is no plan, but the push of this version of `stateToCarry` to an empty backend. */
      carriesVersion?: number;
      /** Present if the spec had policies. */
      policies?: PolicyResult[];
      /** For a Terragrunt unit: the dependencies for which it had only mock outputs. */
      mocked?: string[];
    }
  | { outcome: 'failed' | 'timed-out' | 'stopped'; output: string };

export interface ApplyResult extends Findings {
  /**
   * `not-started`: refused before any step that writes got to work. `stale-state`: the engine's own check refused the
   * plan, and no other step ran. Both mean that nothing was written. `unknown`: the engine was
   * killed, so changes may exist that no state records.
   */
  outcome:
    'applied' | 'failed' | 'timed-out' | 'stopped' | 'not-started' | 'stale-state' | 'unknown';
  output: string;
  /** What the engine reported as done, in order. */
  completed: { address: string; action: 'created' | 'updated' | 'destroyed' | 'imported' }[];
  /** The engine could not save its state, and left `errored.tfstate`. */
  stateRescued: boolean;
  /** The state's lineage afterwards, if it could be read. */
  lineage: string | null;
}

export interface RunLog {
  /** The whole redacted output, hidden steps and `init` included. For the operator only. */
  log: LogText;
  /** Without the output of hidden steps. For everyone who can read the repository. */
  shownLog: LogText;
  /** Absent if the network rule refused nothing. */
  refusals?: NetworkRefusals;
}

export type RunReport = RunLog &
  ({ phase: 'plan'; result: PlanResult | HooksResult } | { phase: 'apply'; result: ApplyResult });

/** The lease is no longer this worker's. */
export class LeaseLostError extends Error {}

/** Something on the way to the server takes no body of this size. */
export class TooLargeError extends UserError {}

/**
 * All that a worker can ask of the server. The order is `claim`, then `heartbeat` about once a
 * second beside the transfers, then one `finish`. Transfers throw `LeaseLostError` once a plan
 * run has been given to someone else; an apply's lease stays good until its report arrives.
 * Any call may throw `UnavailableError`, and all but `claim` can then be repeated.
 */
export abstract class RunGateway {
  /** Null if the run is taken, withdrawn, refused by the gate, or not in `phase`. */
  abstract claim(runId: string, phase: Phase): Promise<RunSpec | null>;

  /** Renews the lease. After `stop`, interrupt the run and still report it. */
  abstract heartbeat(lease: Lease): Promise<'continue' | 'stop'>;

  /**
   * Apply runs, just before the first step. Throws `LeaseLostError` if the lease has run out: people
   * may have been told that the outcome is unknown, and have acted on it.
   */
  abstract begin(lease: Lease): Promise<void>;

  /** Fresh tokens for the spec's `identity`. Throws `LeaseLostError` once the run has ended. */
  abstract renewIdentity(lease: Lease): Promise<IdentityTokens>;

  /** A git pack that holds `commitSha` and its tree, without history. */
  abstract readSource(lease: Lease): Promise<Readable>;

  /** For an embedded worker, in place of `readSource`: where git has those objects. No run sees it. */
  locateSource?(lease: Lease): Promise<string>;

  /** Apply runs: the bundle, sealed with `bundleKey`. */
  abstract readBundle(lease: Lease): Promise<Readable>;

  /** Plan runs with changes: the bundle, sealed with `bundleKey`. */
  abstract writeBundle(lease: Lease, sealed: Readable): Promise<void>;

  /** Apply runs: `errored.tfstate`, sealed with `rescuedStateKey`. */
  abstract writeRescuedState(lease: Lease, sealed: Readable): Promise<void>;

  /**
   * Adds redacted lines to the live log. `from` is how many this lease has sent before them, which
   * makes it safe to repeat. Lines for a run that is no longer running are dropped.
   */
  abstract appendLog(lease: Lease, from: number, lines: string[]): Promise<void>;

  /** Safe to repeat. A superseded plan's report is dropped; an apply's is always recorded. */
  abstract finish(lease: Lease, report: RunReport): Promise<void>;

  /** Gives a plan run back unfinished, so that it is run again. */
  abstract release(lease: Lease): Promise<void>;
}
