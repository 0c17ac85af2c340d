import type { ChangeAction, ShownValue } from './change.js';

/**
 * `outside`: changed outside Terraform, and an apply of the branch would undo it. `unrecorded`:
 * changed outside, and an apply would leave it. `unapplied`: the branch differs from what was last
 * applied. `open-pull`: the same, because an open pull has been applied.
 */
export const DRIFT_CAUSES = ['outside', 'unapplied', 'unrecorded', 'open-pull'] as const;
export type DriftCause = (typeof DRIFT_CAUSES)[number];

export const CAUSE_WORDS: Record<DriftCause, string> = {
  outside: 'Changed outside Terraform',
  unapplied: 'Merged but not applied',
  unrecorded: 'Changed outside, and left alone by the plan',
  'open-pull': 'Applied by an open pull request',
};

/** `inconclusive`: the project was applied while it was checked, so what was seen says nothing. */
export const CHECK_STATUSES = [
  'queued',
  'running',
  'clean',
  'differs',
  'failed',
  'inconclusive',
] as const;
export type CheckStatus = (typeof CHECK_STATUSES)[number];

export interface DriftAttribute {
  path: string;
  /** In the state. */
  recorded: ShownValue;
  /** As the provider found it. */
  actual: ShownValue;
  /** After an apply of the branch. */
  configured: ShownValue;
}

/** What one cause did to one resource, or to `output.NAME`. Everything in it is redacted. */
export interface DriftFinding {
  address: string;
  cause: DriftCause;
  /** The object was deleted outside Terraform. */
  gone: boolean;
  /** What an apply of the branch would do to it, for all causes together. */
  action: ChangeAction | null;
  /** It changes only because this resource does. */
  follows: string | null;
  /** The number of the open pull that explains it. */
  pull: number | null;
  attributes: DriftAttribute[];
  attributesOmitted: number;
}

/** Findings by cause. */
export interface DriftCounts {
  outside: number;
  unapplied: number;
  unrecorded: number;
  openPull: number;
}

export function countFindings(findings: readonly DriftFinding[]): DriftCounts {
  const count = (cause: DriftCause) => findings.filter((one) => one.cause === cause).length;
  return {
    outside: count('outside'),
    unapplied: count('unapplied'),
    unrecorded: count('unrecorded'),
    openPull: count('open-pull'),
  };
}
