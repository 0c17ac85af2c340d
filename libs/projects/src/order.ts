import { DEFAULT_WORKSPACE, type ProjectRef } from '#core/project';
import { append } from './paths.js';
import type { Project, ProjectIndex } from './project-index.js';

const idOf = ({ dir, workspace, name }: ProjectRef) => JSON.stringify([dir, workspace, name]);

/** What a project is called where another depends on it. */
export function dependencyName({ dir, workspace, name }: ProjectRef): string {
  return name ?? (workspace === DEFAULT_WORKSPACE ? dir : `${dir}/${workspace}`);
}

/** Which project of one commit comes before which: by `depends_on`, and by Terragrunt's blocks. */
export class Order {
  private readonly declaredByDir = new Map<string, Project[]>();
  private readonly direct = new Map<string, Project[]>();

  constructor(private readonly index: ProjectIndex) {
    for (const project of index.declaredProjects) append(this.declaredByDir, project.dir, project);
  }

  dependenciesOf(project: Project): Project[] {
    const known = this.direct.get(idOf(project));
    if (known) return known;
    const found = [
      ...project.dependsOn.flatMap((name) => this.index.byName(name) ?? []),
      ...this.index.units.dependenciesOf(project.dir).flatMap((dir) => this.at(dir, project)),
    ];
    const distinct = [...new Map(found.map((one) => [idOf(one), one])).values()];
    this.direct.set(idOf(project), distinct);
    return distinct;
  }

  /** All that it depends on, however indirectly, and a way back to itself if there is one. */
  upstreamOf(project: Project): { upstream: Project[]; cycle: string[] | null } {
    const reached = new Map<string, { project: Project; from: string | null }>();
    reached.set(idOf(project), { project, from: null });
    let closer: string | null = null;
    for (const [id, step] of reached) {
      for (const next of this.dependenciesOf(step.project)) {
        if (idOf(next) === idOf(project)) closer ??= id;
        if (!reached.has(idOf(next))) reached.set(idOf(next), { project: next, from: id });
      }
    }
    const way: string[] = [];
    for (let step = reached.get(closer ?? ''); step; step = reached.get(step.from ?? '')) {
      way.unshift(dependencyName(step.project));
    }
    return {
      upstream: [...reached.values()].slice(1).map((step) => step.project),
      cycle: closer === null ? null : [...way, dependencyName(project)],
    };
  }

  /** In the dependant's workspace, else in the default one, else in whatever the directory has. */
  private at(dir: string, { workspace }: ProjectRef): Project[] {
    const workspaces = [...new Set([workspace, DEFAULT_WORKSPACE])];
    const declared = this.declaredByDir.get(dir);
    if (!declared)
      return workspaces.map((one) => this.index.find({ dir, workspace: one, name: null }));
    const matches = workspaces.map((one) => declared.filter((other) => other.workspace === one));
    return matches.find((projects) => projects.length > 0) ?? declared;
  }
}
