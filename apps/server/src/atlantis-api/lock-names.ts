import type { ProjectRef } from '#core/project';
import { repoNameOf } from '#core/repo-name';

/** Atlantis's key for a lock. That of a project without a name ends in a slash. */
export function lockNameOf(repoId: string, { dir, workspace, name }: ProjectRef): string {
  return [repoNameOf(repoId), dir, workspace, name ?? ''].join('/');
}

/** Its earlier releases had no project name in the key, and scripts still build that form. */
export function locksNamed<Lock extends { repoId: string; plan: ProjectRef }>(
  locks: Lock[],
  id: string,
): Lock[] {
  const exact = locks.filter(({ repoId, plan }) => lockNameOf(repoId, plan) === id);
  if (exact.length > 0) return exact;
  return locks.filter(
    ({ repoId, plan: { dir, workspace } }) =>
      lockNameOf(repoId, { dir, workspace, name: null }) === `${id}/`,
  );
}
