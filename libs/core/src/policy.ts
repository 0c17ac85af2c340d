/** What one policy set said of one plan. */
export interface PolicyResult {
  set: string;
  /** `error`: it could not run, which no owner can approve away. */
  outcome: 'passed' | 'failed' | 'error';
  /** Redacted, and cut to a bounded length. */
  output: string;
}

/** A result, and where its owners' approvals stand. */
export interface PolicyStanding extends PolicyResult {
  /** Those whose `approve_policies` counts. */
  approvers: string[];
  required: number;
}
