import { UserError } from '#core/errors';
import { DEFAULT_WORKSPACE } from '#core/project';
import { isCodeFile } from './config-file.js';
import { append, parentOf } from './paths.js';
import type { Project, ProjectIndex } from './project-index.js';

export interface Deletion {
  /** As the base has it. */
  project: Project;
  /** A new directory with a file of the same content, or else with the same name. */
  resembles: string | null;
}

/** `before` and `after` stand for the content, and are null where there is no file. */
interface Change {
  path: string;
  before: string | null;
  after: string | null;
}

const lastName = (dir: string) => dir.slice(dir.lastIndexOf('/') + 1);

async function isMissing(index: ProjectIndex, dir: string): Promise<boolean> {
  const { problem } = await index.inspect({ dir, workspace: DEFAULT_WORKSPACE, name: null });
  return problem === 'missing';
}

/** The projects of `base` whose directory has no configuration left in `merged`. */
export async function findDeletions(
  base: ProjectIndex,
  merged: ProjectIndex,
  diff: readonly Change[],
): Promise<Deletion[]> {
  const [removed, added] = [new Map<string, Change[]>(), new Map<string, Change[]>()];
  for (const change of diff.filter(({ path }) => isCodeFile(path))) {
    if (change.after === null) append(removed, parentOf(change.path), change);
    if (change.before === null) append(added, parentOf(change.path), change);
  }
  if (removed.size === 0) return [];
  const newDirs: [string, Change[]][] = [];
  for (const entry of added) if (await isMissing(base, entry[0])) newDirs.push(entry);

  const deletions: Deletion[] = [];
  for (const [dir, changes] of removed) {
    if (!(await isMissing(merged, dir)) || (await isMissing(base, dir))) continue;
    const resembles = mostAlike(dir, changes, newDirs);
    for (const project of await projectsIn(base, dir, changes))
      deletions.push({ project, resembles });
  }
  return deletions;
}

function mostAlike(dir: string, changes: Change[], newDirs: [string, Change[]][]): string | null {
  const contents = new Set(changes.map(({ before }) => before));
  const shared = newDirs.map(([, own]) => own.filter(({ after }) => contents.has(after)).length);
  // Many projects have one file in common, such as versions.tf.
  const most = Math.max(1, ...shared);
  const alike = newDirs.filter((_, index) => shared[index] === most);
  const namesake = (alike.length > 0 ? alike : newDirs).find(
    ([one]) => lastName(one) === lastName(dir),
  );
  return (namesake ?? alike[0])?.[0] ?? null;
}

async function projectsIn(index: ProjectIndex, dir: string, changes: Change[]): Promise<Project[]> {
  const declared = index.declaredProjects.filter((project) => project.dir === dir);
  if (declared.length > 0) return declared;
  // A directory with a name that is refused was never planned.
  const found = await index.findChanged(changes.map(({ path }) => path)).catch((error: unknown) => {
    if (error instanceof UserError) return [];
    throw error;
  });
  return found.flatMap(({ project }) => (project.dir === dir ? project : []));
}
