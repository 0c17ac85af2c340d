import type { DeclaredProject } from '#config/repo-file';
import type { ProjectRef } from '#core/project';

export type Project = Omit<DeclaredProject, 'where' | 'glob' | 'branch' | 'whenModified'>;

export interface ChangedProject {
  project: Project;
  /** A phrase in Markdown. */
  reason: string;
}

export function toProject(project: DeclaredProject): Project {
  const { where: _where, glob: _glob, branch: _branch, whenModified: _when, ...rest } = project;
  return rest;
}

/** A project that the repository's file does not list. */
export function withDefaults({ dir, workspace, name }: ProjectRef): Project {
  return {
    dir,
    workspace,
    name,
    autoplan: true,
    engine: null,
    terraformVersion: null,
    dependsOn: [],
    executionOrderGroup: 0,
    choices: {},
  };
}
