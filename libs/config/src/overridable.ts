import type { YamlValue } from './yaml/yaml-value.js';

// The keys that `repos.yaml` sets for a repository, and that `allowed_overrides` lets it set itself.

export const OVERRIDABLE_KEYS = [
  'plan_requirements',
  'apply_requirements',
  'import_requirements',
  'workflow',
  'delete_source_branch_on_merge',
  'repo_locking',
  'repo_locks',
  'policy_check',
  'custom_policy_check',
  'silence_pr_comments',
] as const;
export type OverridableKey = (typeof OVERRIDABLE_KEYS)[number];

const REQUIREMENTS = ['approved', 'mergeable', 'undiverged'] as const;
export type Requirement = (typeof REQUIREMENTS)[number];

/** The strictest first. */
export const LOCK_MODES = ['on_plan', 'on_apply', 'disabled'] as const;
export type LockMode = (typeof LOCK_MODES)[number];

const SILENCEABLE = ['plan', 'apply'] as const;
export type Silenceable = (typeof SILENCEABLE)[number];

/** Undefined is unset. `workflow` is left out, as each file looks the name up in its own way. */
export interface Overridable {
  planRequirements?: Requirement[];
  applyRequirements?: Requirement[];
  importRequirements?: Requirement[];
  deleteSourceBranch?: boolean;
  repoLocking?: boolean;
  lockMode?: LockMode;
  policyCheck?: boolean;
  customPolicyCheck?: boolean;
  silenceComments?: Silenceable[];
}

/** What they come to for one project. */
export interface OverridableSettings {
  planRequirements: Requirement[];
  lockMode: LockMode;
  /** Null leaves it to the server's flag. */
  automerge: boolean | null;
  deleteSourceBranch: boolean;
  /** The commands whose comments leave this project out. */
  silenceComments: Silenceable[];
}

const choicesOf = <const T extends string>(value: YamlValue, choices: readonly T[]) =>
  value.list((item) => item.oneOf(choices));

/** A key for which `field` gives nothing stays unset. */
export function readOverridable(field: (key: OverridableKey) => YamlValue | undefined) {
  const read = <T>(key: OverridableKey, reader: (value: YamlValue) => T) => {
    const value = field(key);
    return value && reader(value);
  };
  const requirements = (key: OverridableKey) => read(key, (it) => choicesOf(it, REQUIREMENTS));
  const boolean = (key: OverridableKey) => read(key, (it) => it.boolean());
  return {
    planRequirements: requirements('plan_requirements'),
    applyRequirements: requirements('apply_requirements'),
    importRequirements: requirements('import_requirements'),
    deleteSourceBranch: boolean('delete_source_branch_on_merge'),
    repoLocking: boolean('repo_locking'),
    lockMode: read('repo_locks', (it) => it.fields(['mode'])('mode').oneOf(LOCK_MODES)),
    policyCheck: boolean('policy_check'),
    customPolicyCheck: boolean('custom_policy_check'),
    silenceComments: read('silence_pr_comments', (it) => choicesOf(it, SILENCEABLE)),
  } satisfies Overridable;
}
