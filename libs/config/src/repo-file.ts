import { UserError } from '#core/errors';
import { Glob } from './glob.js';
import { PatternCompiler } from './pattern.js';
import { Problems } from './problems.js';
import {
  type DeclaredProject,
  LATER_SHARED_KEYS,
  readProject,
} from './repo-file/declared-project.js';
import { checkCoexistence, checkDependenciesExist } from './repo-file/project-checks.js';
import { unimplementedTable } from './unimplemented.js';
import { YamlValue } from './yaml/yaml-value.js';

export type { DeclaredProject };

/** In order of preference. */
export const REPO_FILE_NAMES = ['planlock.yaml', 'atlantis.yaml'] as const;

export interface RepoFile {
  projects: DeclaredProject[];
  autodiscover: { mode: 'auto' | 'enabled' | 'disabled'; ignorePaths: Glob[] };
  /** Keys that were accepted but have no effect, as lines of Markdown. */
  warnings: string[];
}

/** What a repository without the file gets. */
export const DEFAULT_REPO_FILE: RepoFile = {
  projects: [],
  autodiscover: { mode: 'auto', ignorePaths: [] },
  warnings: [],
};

const MAX_IGNORE_PATHS = 200;

const LATER_KEYS = unimplementedTable([
  ...LATER_SHARED_KEYS,
  ['workflows', { harmless: [''], remedy: "Define them in the server's `repos.yaml`." }],
  ['automerge abort_on_execution_order_fail', { harmless: ['false'] }],
  ['parallel_plan parallel_apply', { harmless: ['true'], remedy: 'Order with `depends_on`.' }],
  ['allowed_regexp_prefixes', { harmless: [''] }],
  ['emoji_reaction policies', { meaningless: 'Atlantis ignores it in this file too' }],
]);

function parseIgnorePath(text: string): Glob {
  if (text.trim() === '' || text.startsWith('/')) {
    throw new UserError('must be a glob such as `examples/**`, without a leading `/`');
  }
  return new Glob(text.trim());
}

function readAutodiscover(value: YamlValue): RepoFile['autodiscover'] {
  const field = value.fields(['mode', 'ignore_paths']);
  const paths = field('ignore_paths').list((item) => item) ?? [];
  paths[MAX_IGNORE_PATHS]?.refuse(`is more than the ${MAX_IGNORE_PATHS} allowed. Use wider globs`);
  return {
    mode: field('mode').oneOf(['auto', 'enabled', 'disabled']) ?? 'auto',
    ignorePaths: paths
      .slice(0, MAX_IGNORE_PATHS)
      .flatMap((item) => item.parsed(parseIgnorePath) ?? []),
  };
}

function readRepoFile(root: YamlValue, problems: Problems): RepoFile {
  const field = root.fields(['version', 'projects', 'autodiscover'], LATER_KEYS);
  field('version').required('version: 3').oneOf(['2', '3']);
  const patterns = new PatternCompiler();
  const projects = field('projects').list((item) => readProject(item, patterns)) ?? [];
  const autodiscover = readAutodiscover(field('autodiscover'));
  checkDependenciesExist(projects, problems);
  const onEveryBranch = projects.filter((project) => project.branch === null);
  checkCoexistence(onEveryBranch, problems);
  return { projects, autodiscover, warnings: problems.warnings };
}

/** The text is untrusted. A `UserError` has one problem a line, and is safe in a comment. */
export function parseRepoFile(text: string, fileName: string): RepoFile {
  const problems = new Problems();
  const root = YamlValue.parse(text, fileName, problems);
  const file = root ? readRepoFile(root, problems) : DEFAULT_REPO_FILE;
  problems.throwIfAny();
  return file;
}

/** Projects for different branches may share a name, so some checks have to wait until now. */
export function projectsOnBranch(file: RepoFile, baseBranch: string): DeclaredProject[] {
  const projects = file.projects.filter(({ branch }) => branch?.test(baseBranch) ?? true);
  const problems = new Problems();
  checkCoexistence(projects, problems);
  problems.throwIfAny();
  const names = new Set(projects.map((project) => project.name));
  return projects.map((project) => ({
    ...project,
    dependsOn: project.dependsOn.filter((name) => names.has(name)),
  }));
}
