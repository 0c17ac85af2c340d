import type { ProjectRef } from '#core/project';

/**
 * Names a project across pulls, and so is also its lock. A pull can rename a project freely, so the
 * name counts only where the base branch declares several projects in one directory and workspace.
 */
export function projectKeyOf(repoId: string, project: ProjectRef, nameCounts: boolean): string {
  const parts = [repoId, project.dir, project.workspace];
  return JSON.stringify(nameCounts && project.name !== null ? [...parts, project.name] : parts);
}
