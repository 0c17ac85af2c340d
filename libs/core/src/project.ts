/** A directory and workspace in a repository, perhaps named. */
export interface ProjectRef {
  /** Normalised, relative to the repository root, `.` for the root itself. */
  dir: string;
  workspace: string;
  name: string | null;
}

export const DEFAULT_WORKSPACE = 'default';

/** What `-d`, `-w` and `-p` asked for. With none of them, every project is meant. */
export interface ProjectSelector {
  dir?: string;
  workspace?: string;
  name?: string;
  /** From the console, in place of the others: this project and no namesake in its directory. */
  exactly?: ProjectRef;
  /** Set by the server once it has read `dir` as a glob, or `name` as a regular expression. */
  fits?: (project: ProjectRef) => boolean;
}

/** The name in commit statuses, which is Atlantis's so that branch protection keeps working. */
export function projectLabel(project: ProjectRef): string {
  return project.name ?? `${project.dir}/${project.workspace}`;
}

export function selectsAll(selector: ProjectSelector): boolean {
  return (selector.dir ?? selector.workspace ?? selector.name ?? selector.exactly) === undefined;
}

export function matchesSelector(project: ProjectRef, selector: ProjectSelector): boolean {
  if (selectsAll(selector)) return true;
  if (selector.fits) return selector.fits(project);
  if (selector.exactly) {
    const { dir, workspace, name } = selector.exactly;
    return project.dir === dir && project.workspace === workspace && project.name === name;
  }
  if (selector.name !== undefined) return project.name === selector.name;
  return (
    project.dir === (selector.dir ?? '.') &&
    project.workspace === (selector.workspace ?? DEFAULT_WORKSPACE)
  );
}

/** Copies only what names the project, so that nothing else of a record is stored or sent. */
export function refOf({ dir, workspace, name }: ProjectRef): ProjectRef {
  return { dir, workspace, name };
}
