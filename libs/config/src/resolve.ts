import type { Policies } from '#core/policy';
import { DEFAULT_WORKSPACE } from '#core/project';
import {
  type Credentials,
  DEFAULT_POLICY_STEPS,
  DEFAULT_WORKFLOW,
  type Phase,
} from '#core/workflow';
import type {
  ApplyRequirement,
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
function entriesFor(config: ServerRepoConfig, repoId: string): RepoEntry[] {
  return config.repos.filter(({ id }) =>
    typeof id === 'string' ? id.toLowerCase() === repoId.toLowerCase() : id.test(repoId),
  );
}

function mergeApprovals(rules: Rule[], requirements: ApplyRequirement[] | undefined): ApprovalRule {
  const approvals = rules.map((rule) => rule.approvals);
  const count = lastSet(approvals, 'count') ?? (requirements?.length === 0 ? 0 : 1);
  return {
    count,
    onDestroy: Math.max(count, lastSet(approvals, 'onDestroy') ?? 0),
    teams: lastSet(approvals, 'teams') ?? [],
    allowSelf: lastSet(approvals, 'allowSelf') ?? false,
  };
}

function mergeCredentials(rules: Rule[], phase: Phase): Credentials {
  const variables = rules.flatMap((rule) => Object.entries(rule.credentials[phase].env));
  return { env: Object.fromEntries(variables) };
}

function resolveStages(config: ServerRepoConfig, entries: RepoEntry[]): Stages {
  return lastSet(entries, 'workflow') ?? config.defaultWorkflow ?? DEFAULT_WORKFLOW;
}

/** Null if the repository's plans are not checked. */
export function resolvePolicies(config: ServerRepoConfig, repoId: string): Policies | null {
  const entries = entriesFor(config, repoId);
  const custom = lastSet(entries, 'customPolicyCheck') ?? false;
  if (!config.policies || lastSet(entries, 'policyCheck') === false) return null;
  if (config.policies.sets.length === 0 && !custom) return null;
  const steps = resolveStages(config, entries).policyCheck ?? DEFAULT_POLICY_STEPS;
  return { ...config.policies, custom, steps };
}

export function resolveRepo(config: ServerRepoConfig, repoId: string): RepoSettings {
  return { branch: lastSet(entriesFor(config, repoId), 'branch') ?? null };
}

/** Every matching entry and rule applies, from top to bottom; per key the last wins. */
export function resolveProject(
  config: ServerRepoConfig,
  repoId: string,
  { dir, workspace }: { dir: string; workspace: string },
): ProjectSettings {
  const entries = entriesFor(config, repoId);
  const rules = entries
    .flatMap((entry) => entry.rules)
    .filter((rule) => rule.dir.matches(dir) && (rule.workspace?.matches(workspace) ?? true));
  const requirements = lastSet(entries, 'applyRequirements');
  const { plan, apply } = resolveStages(config, entries);
  return {
    workflow: { plan, apply },
    policies: resolvePolicies(config, repoId),
    credentials: { plan: mergeCredentials(rules, 'plan'), apply: mergeCredentials(rules, 'apply') },
    approvals: mergeApprovals(rules, requirements),
    hazards: Object.fromEntries(rules.flatMap((rule) => Object.entries(rule.hazards))),
    requireMergeable: requirements?.includes('mergeable') ?? false,
    managedState: workspace === DEFAULT_WORKSPACE && (lastSet(entries, 'managedState') ?? false),
    unverifiedApply: lastSet(rules, 'unverifiedApply') ?? false,
  };
}
