import type { Operation } from '#core/operation';
import type { Policies } from '#core/policy';
import { DEFAULT_WORKSPACE } from '#core/project';
import {
  type Credentials,
  DEFAULT_POLICY_STEPS,
  DEFAULT_WORKFLOW,
  type Phase,
} from '#core/workflow';
import type { Overridable, OverridableSettings } from './overridable.js';
import {
  type ProjectChoices,
  type RepoOverrides,
  sidesOf,
  strictestLockMode,
  type WriteRequirements,
  writeRequirementsOf,
} from './overrides.js';
import { mergeCredentials } from './repos/credentials.js';
import { DEFAULT_REPO_FLAGS } from './repos/repo-keys.js';
import { mergeSources } from './repos/sources.js';
import type {
  ApprovalRule,
  ProjectSettings,
  RepoEntry,
  RepoSettings,
  Rule,
  ServerRepoConfig,
  Stages,
} from './settings.js';

function lastSet<Item, Key extends keyof Item>(items: Item[], key: Key): Item[Key] | undefined {
  return items.findLast((item) => item[key] !== undefined)?.[key];
}

/** Forges ignore case in names, so an exact id does too. */
export function entriesFor(config: ServerRepoConfig, repoId: string): RepoEntry[] {
  return config.repos.filter(({ id }) =>
    typeof id === 'string' ? id.toLowerCase() === repoId.toLowerCase() : id.test(repoId),
  );
}

export function rulesFor(
  entries: RepoEntry[],
  { dir, workspace }: { dir: string; workspace: string },
): Rule[] {
  return entries
    .flatMap((entry) => entry.rules)
    .filter((rule) => rule.dir.matches(dir) && (rule.workspace?.matches(workspace) ?? true));
}

/** Only the server's config can do without approvals. A repository's file can ask for one. */
function mergeApprovals(rules: Rule[], { server, own }: WriteRequirements): ApprovalRule {
  const approvals = rules.map((rule) => rule.approvals);
  const count = Math.max(
    lastSet(approvals, 'count') ?? (server?.length === 0 ? 0 : 1),
    Number(own.some((list) => list?.includes('approved'))),
  );
  return {
    count,
    onDestroy: Math.max(count, lastSet(approvals, 'onDestroy') ?? 0),
    teams: lastSet(approvals, 'teams') ?? [],
    allowSelf: lastSet(approvals, 'allowSelf') ?? false,
  };
}

function credentialsOf(rules: Rule[], phase: Phase): Credentials {
  return mergeCredentials(rules.map((rule) => rule.credentials[phase]));
}

function resolveStages(
  config: ServerRepoConfig,
  entries: RepoEntry[],
  { workflow }: ProjectChoices,
): Stages {
  const standard = config.defaultWorkflow ?? DEFAULT_WORKFLOW;
  if (!workflow) return lastSet(entries, 'workflow') ?? standard;
  // A name that the server has lost since fails the pull's config, so its plan is never applied.
  return workflow.stages ?? config.workflows?.get(workflow.name) ?? standard;
}

function policiesOf(
  config: ServerRepoConfig,
  entries: RepoEntry[],
  side: ProjectChoices,
): Policies | null {
  const custom = side.customPolicyCheck ?? lastSet(entries, 'customPolicyCheck') ?? false;
  const enabled = side.policyCheck ?? lastSet(entries, 'policyCheck') ?? true;
  if (!config.policies || !enabled) return null;
  if (config.policies.sets.length === 0 && !custom) return null;
  const steps = resolveStages(config, entries, side).policyCheck ?? DEFAULT_POLICY_STEPS;
  return { ...config.policies, custom, steps };
}

/** For a project whose repository sets nothing. Null if its plans are not checked. */
export function resolvePolicies(config: ServerRepoConfig, repoId: string): Policies | null {
  return policiesOf(config, entriesFor(config, repoId), {});
}

/** Also those that only the repository's file would turn on. */
export function resolvePossiblePolicies(config: ServerRepoConfig, repoId: string): Policies | null {
  const entries = entriesFor(config, repoId);
  const allowed = lastSet(entries, 'allowedOverrides') ?? [];
  return policiesOf(config, entries, {
    policyCheck: allowed.includes('policy_check') || undefined,
    customPolicyCheck: allowed.includes('custom_policy_check') || undefined,
  });
}

export function resolveRepo(config: ServerRepoConfig, repoId: string): RepoSettings {
  const entries = entriesFor(config, repoId);
  const autodiscover = entries.flatMap((entry) => entry.autodiscover ?? []);
  const known = [...new Set(['default', ...(config.workflows?.keys() ?? [])])];
  const allowed = lastSet(entries, 'allowedWorkflows') ?? [];
  return {
    branch: lastSet(entries, 'branch') ?? null,
    configFile: lastSet(entries, 'repoConfigFile') ?? null,
    permissions: {
      overrides: lastSet(entries, 'allowedOverrides') ?? [],
      customWorkflows: lastSet(entries, 'allowCustomWorkflows') ?? false,
      workflows: { known, allowed: allowed.length > 0 ? allowed : known },
    },
    autodiscover: {
      mode: lastSet(autodiscover, 'mode'),
      ignorePaths: lastSet(autodiscover, 'ignorePaths'),
    },
    flags: config.flags ?? DEFAULT_REPO_FLAGS,
  };
}

/** Where a key guards something, the stricter side wins, so a pull cannot relax its own checks. */
function mergeOverridable(
  config: ServerRepoConfig,
  entries: RepoEntry[],
  overrides: RepoOverrides | null,
): OverridableSettings {
  const sides = sidesOf(overrides);
  const bySide = <Key extends keyof Overridable>(key: Key) =>
    sides.map((side: Overridable) => side[key] ?? lastSet<Overridable, Key>(entries, key));
  const silences = bySide('silenceComments');
  const locking = {
    repoLocking: lastSet(entries, 'repoLocking'),
    lockMode: lastSet(entries, 'lockMode'),
  };
  return {
    planRequirements: [...new Set(bySide('planRequirements').flatMap((list) => list ?? []))],
    lockMode: config.flags?.disableLocking ? 'disabled' : strictestLockMode(sides, locking),
    automerge: overrides?.automerge ?? null,
    deleteSourceBranch: bySide('deleteSourceBranch').at(-1) ?? false,
    silenceComments: (silences[0] ?? []).filter((command) =>
      silences.every((list) => list?.includes(command)),
    ),
  };
}

/**
 * Every matching entry and rule applies, from top to bottom; per key the last wins. Rules, and so
 * credentials, go by directory and workspace alone: `overrides` never reaches them.
 */
export function resolveProject(
  config: ServerRepoConfig,
  repoId: string,
  project: {
    dir: string;
    workspace: string;
    overrides?: RepoOverrides | null;
    operation?: Operation | null;
  },
): ProjectSettings {
  const { workspace, overrides = null } = project;
  const entries = entriesFor(config, repoId);
  const rules = rulesFor(entries, project);
  const sides = sidesOf(overrides);
  const { policyCheck: _, ...workflow } = resolveStages(config, entries, overrides?.head ?? {});
  const serverLists = {
    applyRequirements: lastSet(entries, 'applyRequirements'),
    importRequirements: lastSet(entries, 'importRequirements'),
  };
  const required = writeRequirementsOf(serverLists, sides, project.operation?.kind === 'import');
  // An import can need more approvals than an apply, and never fewer.
  const asked = mergeApprovals(rules, required);
  const ofApply = mergeApprovals(rules, writeRequirementsOf(serverLists, sides, false));
  return {
    ...mergeOverridable(config, entries, overrides),
    workflow,
    // The base's stage comes first: a pull can turn checks on, but not choose how it is checked.
    policies: sides.map((side) => policiesOf(config, entries, side)).find(Boolean) ?? null,
    credentials: { plan: credentialsOf(rules, 'plan'), apply: credentialsOf(rules, 'apply') },
    approvals: asked.count > ofApply.count ? asked : ofApply,
    requireMergeable: required.own.some((list) => (list ?? required.server)?.includes('mergeable')),
    hazards: Object.fromEntries(rules.flatMap((rule) => Object.entries(rule.hazards))),
    managedState: workspace === DEFAULT_WORKSPACE && (lastSet(entries, 'managedState') ?? false),
    network: lastSet(rules, 'network'),
    ...mergeSources(rules),
    unverifiedApply: lastSet(rules, 'unverifiedApply') ?? false,
    verifyBeforeApply: lastSet(rules, 'verifyBeforeApply') ?? false,
    applyWhen: lastSet(rules, 'applyWhen') ?? 'before_merge',
  };
}
