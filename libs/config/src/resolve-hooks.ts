import type { Hook, HookOrder } from '#core/hooks';
import { entriesFor } from './resolve.js';
import type { ServerRepoConfig } from './settings.js';

/** The hooks of all matching entries, from top to bottom. As in Atlantis, `branch` limits only post hooks. */
export function resolveHooks(
  config: ServerRepoConfig,
  { repoId, baseBranch }: { repoId: string; baseBranch: string },
  { when, command }: Pick<HookOrder, 'when' | 'command'>,
): Hook[] {
  const title = when === 'pre' ? 'Pre' : 'Post';
  return entriesFor(config, repoId)
    .filter(({ branch }) => when === 'pre' || (branch?.test(baseBranch) ?? true))
    .flatMap(({ hooks }) => hooks?.[when] ?? [])
    .flatMap(({ commands, description, ...hook }, index) =>
      commands.includes(command)
        ? { ...hook, description: description ?? `${title} workflow hook #${index}` }
        : [],
    );
}
