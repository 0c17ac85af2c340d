import type { PolicyStep } from './workflow.js';

/** Who may let a plan pass in spite of a policy set, and for how long. */
export interface PolicyRule {
  users: string[];
  teams: string[];
  approveCount: number;
  preventSelfApprove: boolean;
  /** For sticky approvals: splits an output into the findings that they remember. */
  stickyItems: ((output: string) => string[]) | null;
}

export interface PolicySet {
  name: string;
  /** A file or directory on the server. Null for a set that only a custom step checks. */
  path: string | null;
  rule: PolicyRule;
}

interface PolicyStage {
  steps: PolicyStep[];
  /** `run` steps give verdicts too. */
  custom: boolean;
  conftestVersion: string | null;
}

/** The policies that hold for one project. */
export interface Policies extends PolicyStage {
  sets: PolicySet[];
  /** For the results of custom steps that belong to no set. */
  defaultRule: PolicyRule;
}

/** A set as a worker gets it. `problem` says why the server could not read it. */
export interface PolicySetFiles {
  name: string;
  files: { path: string; base64: string }[];
  problem: string | null;
}

export interface PolicyCheckSpec extends PolicyStage {
  sets: PolicySetFiles[];
}

/** What one policy set said of one plan. */
export interface PolicyResult {
  set: string;
  /** `error`: it could not run, which no owner can approve away. */
  outcome: 'passed' | 'failed' | 'error';
  /** Redacted, and cut to a bounded length. */
  output: string;
  /** Part of the output was left out or redacted. */
  cut?: boolean;
}

/** A result, and where its owners' approvals stand. */
export interface PolicyStanding extends PolicyResult {
  /** Those whose `approve_policies` counts. */
  approvers: string[];
  required: number;
}

export function ruleOf({ sets, defaultRule }: Policies, set: string): PolicyRule {
  return sets.find(({ name }) => name === set)?.rule ?? defaultRule;
}
