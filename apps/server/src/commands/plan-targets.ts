import type { CommentRules } from '#core/command';
import { inlineCode } from '#core/comment/inline-code';
import { isListedVarFile, varFilesOf } from '#core/comment/plan-args';
import { UserError } from '#core/errors';
import { selectsAll, type ProjectRef, type ProjectSelector } from '#core/project';
import { refuseIfRestricted } from '../planning/restrict-file-list.js';
import type { Candidates } from '../planning/roster.js';
import type { Survey } from '../planning/survey.js';
import { explainTargetProblem } from '../planning/target-problems.js';

/** Makes candidates of the projects that are none yet, and returns the ids of all. */
export async function addSelected(
  survey: Survey,
  candidates: Candidates,
  projects: ProjectRef[],
  args: string[],
): Promise<string[]> {
  for (const project of projects) {
    const id = survey.identify(project);
    if (candidates.has(id)) continue;
    await refuseIfRestricted(survey, project);
    const target = await survey.target(project, args);
    // A mistyped directory must not become a project that fails the pull's statuses.
    const problem = explainTargetProblem(target, false);
    if (problem) throw new UserError(problem);
    candidates.set(id, { target, changeReason: null });
  }
  return projects.map((project) => survey.identify(project));
}

export function refuseOutsideVarFiles(args: string[], { dir }: ProjectRef, rules: CommentRules) {
  const file = varFilesOf(args, dir).outside.find(
    (one) => !isListedVarFile(one, rules.varFileDirs),
  );
  if (file === undefined) return;
  throw new UserError(
    `The var file ${inlineCode(file)} lies outside the repository. Give a path inside it, from the project's directory.`,
  );
}

/** Where a repository lists its projects, a command that names none of them may be meant elsewhere. */
export function isForAnotherServer({ found }: Survey, selector: ProjectSelector): boolean {
  const { declaredProjects } = found.checkout;
  if (selectsAll(selector) || selector.exactly || declaredProjects.length === 0) return false;
  const { fits, name, dir = '.' } = selector;
  const isNamed = (one: ProjectRef) => (name === undefined ? one.dir === dir : one.name === name);
  const known = [...declaredProjects, ...found.changed.map(({ project }) => project)];
  return !known.some(fits ?? isNamed);
}
