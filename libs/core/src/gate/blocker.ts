import type { ProjectRef } from '../project.js';
import type { ApplySummary, UnresolvedCause, VoidReason } from '../states.js';
import type { ApprovalTally } from './approvals.js';
import type { HazardBlocker } from './hazards.js';
import type { OrderBlocker } from './order.js';
import type { PolicyBlocker } from './policies.js';
import type { Staleness } from './staleness.js';
import type { StateRisk } from './state-safety.js';
import type { WorldBlocker } from './world.js';

/** Why nothing in a pull can be planned or applied. */
export type PullProblem =
  | { kind: 'conflict'; files: string[] }
  /** `message` is safe Markdown, one problem a line. */
  | { kind: 'bad-config'; message: string }
  | { kind: 'hooks-pending'; needsWriter: boolean }
  | { kind: 'hook-failed'; hook: string; output: string }
  | { kind: 'fork' | 'ignored-branch' | 'merge-lost' };

export interface Unresolved {
  cause: UnresolvedCause;
  pullNumber: number;
  /** Stored blockers may lack it. */
  runId?: string;
  /** The apply was of this other name of a renamed directory. */
  otherName?: ProjectRef;
}

export type Blocker =
  | Staleness
  | StateRisk
  | HazardBlocker
  | PolicyBlocker
  | OrderBlocker
  | WorldBlocker
  | { kind: 'actor-not-allowed' }
  | { kind: 'branch-not-allowed'; baseBranch: string }
  | ({ kind: 'not-approved'; required: number } & Omit<ApprovalTally, 'accepted'>)
  | { kind: 'dependency-pending'; project: string }
  | { kind: 'frozen'; by: string; reason: string }
  | { kind: 'pull-closed' }
  | { kind: 'applies-after-merge' }
  | { kind: 'pull-problem'; problem: PullProblem }
  /** `obstacles` are phrases in safe Markdown. */
  | { kind: 'not-mergeable'; obstacles: string[] }
  | { kind: 'no-plan' | 'planning' | 'plan-failed' | 'plan-expired' | 'no-changes' }
  | { kind: 'plan-void'; reason: Exclude<VoidReason, 'expired'> }
  | { kind: 'plan-after-command' | 'preview' | 'apply-queued' }
  /** `apply` is null while it runs. */
  | { kind: 'plan-spent'; apply: ApplySummary | null }
  | { kind: 'others-not-ready'; projects: string[] }
  | { kind: 'lock-not-held'; holder: number | null; applying?: true; merged?: true }
  | { kind: 'state-in-use'; runId: string }
  | ({ kind: 'unresolved' } & Unresolved)
  | { kind: 'unreadable'; message: string };
