import type { Acceptance, CommandName } from './command.js';
import type { Discount } from './gate/approvals.js';
import type { Blocker, PullProblem } from './gate/blocker.js';
import type { MergeBlocker } from './gate/merge-gate.js';
import type { PolicyDiscount } from './gate/policies.js';
import type { ProjectRef } from './project.js';
import type { EngineVersion } from './workflow.js';

export type ApprovalAnswer = { project: ProjectRef } & (
  | {
      outcome: 'approved';
      required: number;
      accepted: Acceptance[];
      // Stored notices may lack the rest.
      /** The plan has no changes, and only its hazards were to accept. */
      unchanged?: boolean;
      /** Named in `--accept`, but not there to accept. */
      needless?: Acceptance[];
      /** What the plan holds that still keeps it from being applied. */
      remaining?: Blocker[];
    }
  | { outcome: 'no-plan' | 'plan-after-command' }
  | { outcome: 'ineligible'; why: Discount }
);

export type PolicyAnswer = { project: ProjectRef } & (
  | { outcome: 'approved'; set: string; missing: number }
  | { outcome: 'cleared' | 'could-not-run'; set: string }
  | { outcome: 'ineligible'; set: string; why: PolicyDiscount }
  | { outcome: 'no-plan' | 'plan-after-command' }
);

export type AbandonAnswer = { project: ProjectRef } & (
  | { outcome: 'agreed'; missing: number }
  | { outcome: 'ineligible'; why: Discount }
  | { outcome: 'unresolved' }
);

/** What starts a plan's apply: a command, the pull's merge, or the gate passing on a merged pull. */
export type ApplyTrigger = 'command' | 'merge' | 'gate';

/** Something to say on a pull, other than the result of a plan or an apply. */
export type Notice =
  | { kind: 'text'; markdown: string }
  | { kind: 'problem'; problem: PullProblem }
  | { kind: 'apply-hook-failed'; hook: string; output: string }
  | { kind: 'needs-writer'; headSha: string }
  | { kind: 'head-moved'; headSha: string }
  | { kind: 'no-write-access' | 'write-access-unknown'; user: string; command: CommandName }
  | { kind: 'pull-closed'; command: CommandName }
  | { kind: 'nothing-to-do'; command: CommandName; selected: boolean }
  /** `message` is safe Markdown. */
  | { kind: 'command-failed'; command: CommandName; message: string }
  | { kind: 'forge-refused'; command: CommandName; message: string }
  | { kind: 'approval'; user: string; answers: ApprovalAnswer[]; trigger?: ApplyTrigger }
  | { kind: 'policy-approval'; user: string; answers: PolicyAnswer[] }
  | {
      kind: 'cancelled';
      plans: ProjectRef[];
      applies: ProjectRef[];
      interrupted: ProjectRef[];
      /** Of a merged pull: these are no longer applied unasked. */
      calledOff?: ProjectRef[];
    }
  | { kind: 'abandonment'; user: string; answers: AbandonAnswer[] }
  | { kind: 'resolved'; user: string; projects: ProjectRef[] }
  | {
      kind: 'released';
      by: 'unlock' | 'close' | 'merge';
      projects: ProjectRef[];
      appliedNotMerged: ProjectRef[];
      /** The pull is merged, and these will not be applied from it. */
      givenUp?: ProjectRef[];
    }
  | { kind: 'merged-unapplied'; by: string | null; projects: ProjectRef[]; keepsLocks: boolean }
  | { kind: 'merge-finished' }
  | { kind: 'versions'; answers: { project: ProjectRef; engine: EngineVersion | null }[] }
  | { kind: 'deadlock'; withPull: number }
  | { kind: 'plan-replaced' }
  | { kind: 'not-merged'; blockers: MergeBlocker[] }
  | { kind: 'no-apply-worker' }
  | { kind: 'from-console'; user: string; reason: string | null; reply: Notice };
