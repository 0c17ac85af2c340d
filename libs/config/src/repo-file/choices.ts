import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { didYouMean } from '#core/suggest';
import { OVERRIDABLE_KEYS, type OverridableKey, readOverridable } from '../overridable.js';
import type { ProjectChoices } from '../overrides.js';
import type { RepoPermissions } from '../repos/repo-keys.js';
import type { Stages } from '../settings.js';
import type { YamlValue } from '../yaml/yaml-value.js';

/** For a file that is checked without a server's config. */
export const ALLOW_EVERYTHING: RepoPermissions = {
  overrides: OVERRIDABLE_KEYS,
  customWorkflows: true,
  workflows: null,
};

/** At the top of the file, these are defaults for the projects that it lists. */
export const TOP_LEVEL_CHOICES = [
  'delete_source_branch_on_merge',
  'repo_locks',
  'silence_pr_comments',
] as const;

/** Values that are only warned of where their key is forbidden. */
const TOLERATED: Partial<Record<OverridableKey, RegExp>> = {
  plan_requirements: /^$/,
  import_requirements: /^$/,
  silence_pr_comments: /^$/,
  delete_source_branch_on_merge: /^false$/i,
  repo_locking: /^true$/i,
  repo_locks: /^mode=on_plan$/,
  policy_check: /^/,
  custom_policy_check: /^/,
};

const MAX_NAMES_SHOWN = 10;

/** Reads the keys that need `allowed_overrides`, and refuses those that the server forbids. */
export class ChoiceReader {
  constructor(
    private readonly permissions: RepoPermissions,
    private readonly ownWorkflows: ReadonlyMap<string, Stages>,
  ) {}

  /** The result has only the keys that are set. */
  read(field: (key: OverridableKey) => YamlValue | undefined): ProjectChoices {
    const permitted = (key: OverridableKey) => this.permitted(key, field(key));
    const choices: ProjectChoices = {
      ...readOverridable(permitted),
      workflow: permitted('workflow')?.parsed((name) => this.findWorkflow(name)),
    };
    return Object.fromEntries(Object.entries(choices).filter(([, value]) => value !== undefined));
  }

  private permitted(key: OverridableKey, value: YamlValue | undefined): YamlValue | undefined {
    if (!value || value.shape === 'absent') return undefined;
    if (this.permissions.overrides.includes(key)) return value;
    const remedy = `Remove it, or add \`${key}\` to \`allowed_overrides\` in the server's \`repos.yaml\`.`;
    if (!TOLERATED[key]?.test(value.summary())) {
      return value.refuse(`may not be set by this repository. ${remedy}`);
    }
    value.warn(`has no effect: this repository may not set it. ${remedy}`);
    return undefined;
  }

  private findWorkflow(name: string): ProjectChoices['workflow'] {
    const stages = this.ownWorkflows.get(name);
    if (stages) return { name, stages };
    const { workflows } = this.permissions;
    if (!workflows || workflows.allowed.includes(name)) return { name };
    const usable = [...this.ownWorkflows.keys(), ...workflows.allowed];
    const choices = `Choose one of ${inlineCodeList(usable.slice(0, MAX_NAMES_SHOWN))}.`;
    throw new UserError(
      workflows.known.includes(name)
        ? `names ${inlineCode(name)}, which is not in the server's \`allowed_workflows\`. ${choices}`
        : `names ${inlineCode(name)}, which does not exist. ${didYouMean(name, usable, choices)}`,
    );
  }
}
