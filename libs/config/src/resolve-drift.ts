import type { DriftRule } from './repos/drift.js';
import { entriesFor } from './resolve.js';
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
  const last = entriesFor(config, repoId)
    .flatMap(({ rules }) => rules)
    .findLast(
      ({ drift, dir, workspace }) =>
        drift !== undefined &&
        dir.matches(project.dir) &&
        (workspace?.matches(project.workspace) ?? true),
    );
  return last?.drift ?? null;
}
