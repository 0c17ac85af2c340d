import { Glob } from '#config/glob';
import { compileProgram } from '#config/pattern';
import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { DEFAULT_WORKSPACE, type ProjectRef, type ProjectSelector } from '#core/project';
import { projectNameProblem } from '#core/project-names';

const MAX_INSTRUCTIONS = 2000;

export interface PatternFacts {
  /** Those that the repository declares, and those that the pull has. */
  projects: readonly ProjectRef[];
  regexpProjects: boolean;
  allowedRegexpPrefixes: readonly string[];
}

/**
 * Reads `-d` as a glob and `-p` as a regular expression, unless a project is called exactly that:
 * the commands that replies offer for pasting must mean one project.
 */
export function withPatterns(selector: ProjectSelector, facts: PatternFacts): ProjectSelector {
  const { dir, name, workspace = DEFAULT_WORKSPACE } = selector;
  const { projects } = facts;
  if (dir !== undefined && /[*?[]/.test(dir) && !projects.some((one) => one.dir === dir)) {
    const glob = compiled('directory', dir, () => new Glob(dir));
    return { ...selector, fits: (one) => one.workspace === workspace && glob.matches(one.dir) };
  }
  if (name === undefined || !facts.regexpProjects) return selector;
  if (projects.some((one) => one.name === name)) return selector;

  const program = compiled('project name', name, () => {
    const result = compileProgram(name);
    if (result.programSize() > MAX_INSTRUCTIONS) throw new UserError('is too complex');
    return result;
  });
  const fits = (one: ProjectRef) => one.name !== null && program.matches(one.name);
  const matched = new Set(projects.filter(fits).map((one) => one.name));
  // A mistyped name gets the names that it is close to.
  if (matched.size === 0 && projectNameProblem(name) === null) return selector;
  if (matched.size > 1) checkPrefixes(name, [...matched], facts.allowedRegexpPrefixes);
  return { ...selector, fits };
}

/** The names are checked too, since `dev/.*|prod/.*` also starts with `dev/`. */
function checkPrefixes(source: string, names: (string | null)[], prefixes: readonly string[]) {
  const isAllowed = (text: string | null) => prefixes.some((prefix) => text?.startsWith(prefix));
  if (prefixes.length === 0 || [source, ...names].every(isAllowed)) return;
  throw new UserError(
    `${inlineCode(source)} matches several projects, so it and their names must start with one of \`allowed_regexp_prefixes\`: ${inlineCodeList(prefixes)}.`,
  );
}

function compiled<T>(what: string, source: string, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`The ${what} ${inlineCode(source)} ${error.message}.`);
  }
}
