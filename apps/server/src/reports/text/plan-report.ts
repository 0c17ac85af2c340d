import type { Blocker } from '#core/gate/blocker';
import type { Severities } from '#core/hazard';
import type { ApplyTrigger } from '#core/notice';
import type { PlanCause } from '#core/states';
import type { Wait } from '../../locks/lock-rules.js';
import type { Plan } from '../../plans/plan.entity.js';

export interface PlanEntry {
  plan: Pick<
    Plan,
    | 'dir'
    | 'workspace'
    | 'name'
    | 'projectKey'
    | 'reason'
    | 'status'
    | 'preview'
    | 'args'
    | 'operation'
    | 'verified'
    | 'review'
    | 'failure'
    | 'removal'
  >;
  runId: string | null;
  url?: string;
  log?: string;
  requiredApprovals: number;
  carriedFrom: string[];
  trigger?: ApplyTrigger;
  /** The projects of the pull that it depends on and that are not applied. */
  waitsFor?: string[];
  severities: Severities;
  /** What is already known to block its apply, whatever reviewers say. */
  warnings: Blocker[];
  /** What its policies said, as finished Markdown of bounded length. */
  policies?: string;
  /** Its changes and output are left to the console. Hazards and blockers are still named. */
  quiet?: boolean;
}

export interface PlanReport {
  headSha: string;
  /** For a merged pull. `commitSha` is what was planned. */
  merge?: { mergedSha: string; commitSha: string };
  causes: PlanCause[];
  configWarnings: string[];
  entries: PlanEntry[];
  wait: Wait | null;
  caveats: string[];
  /** Who asked, if no comment on the pull shows it. */
  clickedBy?: string;
  hideUnchanged?: boolean;
}
