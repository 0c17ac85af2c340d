import type { CommentRules } from '../command.js';
import { UserError } from '../errors.js';
import {
  dirProblem,
  normaliseDir,
  projectNameProblem,
  UNPRINTABLE,
  workspaceProblem,
} from '../project-names.js';
import type { ProjectSelector } from '../project.js';
import type { FlagWords } from './flag-words.js';
import { inlineCode } from './inline-code.js';

export const SELECTOR_FLAGS = ['--dir', '--workspace', '--project'];

const MAX_REGEXP_LENGTH = 256;

function checked(what: string, value: string, problemOf: (value: string) => string | null): string {
  const problem = problemOf(value);
  if (problem !== null) throw new UserError(`The ${what} ${inlineCode(value)} ${problem}.`);
  return value;
}

const dirOrGlobProblem = (dir: string) => dirProblem(dir.replaceAll(/[*?]/g, '_'));

function nameProblem(name: string): string | null {
  const problem = projectNameProblem(name);
  return problem !== null && /[*+?|[(]/.test(name)
    ? `${problem}. A regular expression needs a server with \`--enable-regexp-cmd\``
    : problem;
}

function regexpProblem(source: string): string | null {
  if (source === '') return 'is empty';
  if (source.length > MAX_REGEXP_LENGTH) return `is longer than ${MAX_REGEXP_LENGTH} characters`;
  return UNPRINTABLE.test(source) ? 'must not contain control characters' : null;
}

export function readSelector(words: FlagWords, rules: CommentRules): ProjectSelector {
  const [dir, workspace, name] = SELECTOR_FLAGS.map((flag) => words.last(flag));
  if (name !== undefined) {
    if ((dir ?? workspace) !== undefined) {
      throw new UserError('Use either `-p`, or `-d` and `-w`: a name already implies the others.');
    }
    const problemOf = rules.regexpProjects ? regexpProblem : nameProblem;
    return { name: checked('project name', name, problemOf) };
  }
  const selector: ProjectSelector = {};
  if (dir !== undefined) selector.dir = normaliseDir(checked('directory', dir, dirOrGlobProblem));
  if (workspace !== undefined) {
    selector.workspace = checked('workspace', workspace, workspaceProblem);
  }
  return selector;
}
