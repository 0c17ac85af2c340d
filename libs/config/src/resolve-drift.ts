import type { DriftRule } from './repos/drift.js';
import { entriesFor, rulesFor } from './resolve.js';
import type { ServerRepoConfig } from './settings.js';

/** Those that may give some project of the repository a schedule. */
export function driftRulesOf(config: ServerRepoConfig, repoId: string): DriftRule[] {
  return entriesFor(config, repoId).flatMap(({ rules }) =>
    rules.flatMap(({ drift }) => drift ?? []),
  );
}

/** The last matching rule wins whole. It is kept apart from `ProjectSettings`: no plan depends on it. */
export function resolveDrift(
  config: ServerRepoConfig,
  repoId: string,
  project: { dir: string; workspace: string },
): DriftRule | null {
  const rules = rulesFor(entriesFor(config, repoId), project);
  return rules.findLast(({ drift }) => drift !== undefined)?.drift ?? null;
}
