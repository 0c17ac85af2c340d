import { MatchBudget } from '#config/glob';
import { type DeclaredProject, MAX_PROJECTS } from '#config/repo-file';
import { UserError } from '#core/errors';
import { dirProblem } from '#core/project-names';

const placeOf = ({ dir, workspace }: DeclaredProject) => `${dir}\0${workspace}`;

/**
 * Puts one project for each of `dirs` that it matches in the place of a glob `dir`. Where a directory
 * and workspace come up twice, an entry that spells them out wins, and then the earlier glob.
 */
export function expandGlobs(
  projects: DeclaredProject[],
  dirs: () => readonly string[],
): { declared: DeclaredProject[]; unmatched: DeclaredProject[] } {
  const unmatched: DeclaredProject[] = [];
  if (projects.every(({ glob }) => glob === null)) return { declared: projects, unmatched };
  const candidates = dirs().filter((dir) => dirProblem(dir) === null);
  const taken = new Set(projects.filter(({ glob }) => glob === null).map(placeOf));
  const budget = new MatchBudget();
  const declared = projects.flatMap((project) => {
    const { glob, where } = project;
    if (glob === null) return project;
    const matching = candidates.filter((dir) => glob.matches(dir, budget));
    const matches = matching
      .map((dir) => ({ ...project, dir }))
      .filter((match) => !taken.has(placeOf(match)));
    if (matching.length === 0) unmatched.push(project);
    for (const match of matches) taken.add(placeOf(match));
    if (taken.size > MAX_PROJECTS) {
      throw new UserError(
        `${where}: This \`dir\` makes more than the ${MAX_PROJECTS} projects allowed. Narrow it.`,
      );
    }
    return matches;
  });
  return { declared, unmatched };
}
