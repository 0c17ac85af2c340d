import { type Autodiscover, readAutodiscover } from './autodiscover.js';
import { PatternCompiler } from './pattern.js';
import { Problems } from './problems.js';
import { ALLOW_EVERYTHING, ChoiceReader, TOP_LEVEL_CHOICES } from './repo-file/choices.js';
import { type DeclaredProject, readProject } from './repo-file/declared-project.js';
import { readOwnWorkflows } from './repo-file/own-workflows.js';
import { checkCoexistence, warnOfUnknownDependencies } from './repo-file/project-checks.js';
import type { RepoPermissions } from './repos/repo-keys.js';
import { unimplementedTable } from './unimplemented.js';
import { YamlValue } from './yaml/yaml-value.js';

export type { DeclaredProject };

/** In order of preference. */
export const REPO_FILE_NAMES = ['planlock.yaml', 'atlantis.yaml'] as const;

/** Also after globs are expanded. */
export const MAX_PROJECTS = 10_000;

export interface RepoFile {
  projects: DeclaredProject[];
  autodiscover: Autodiscover;
  /** For these two, null leaves it to the server's flag. */
  automerge: boolean | null;
  parallelPlan: boolean | null;
  abortOnExecutionOrderFail: boolean;
  allowedRegexpPrefixes: string[];
  /** Keys that were accepted but have no effect, as lines of Markdown. */
  warnings: string[];
}

/** What a repository without the file gets. */
export const DEFAULT_REPO_FILE: RepoFile = {
  projects: [],
  autodiscover: {},
  automerge: null,
  parallelPlan: null,
  abortOnExecutionOrderFail: false,
  allowedRegexpPrefixes: [],
  warnings: [],
};

const KEYS = [
  'version',
  'projects',
  'workflows',
  'autodiscover',
  'automerge',
  'parallel_plan',
  'parallel_apply',
  'abort_on_execution_order_fail',
  'allowed_regexp_prefixes',
  ...TOP_LEVEL_CHOICES,
] as const;

type Field = (key: (typeof KEYS)[number]) => YamlValue;

const IGNORED_KEYS = unimplementedTable([
  ['emoji_reaction policies', { meaningless: 'Atlantis ignores it in this file too' }],
]);

function readProjects(field: Field, permissions: RepoPermissions): DeclaredProject[] {
  const version = field('version').required('version: 3').oneOf(['2', '3']);
  const workflows = readOwnWorkflows(field('workflows'), version, permissions);
  const choices = new ChoiceReader(permissions, workflows);
  const defaults = choices.read((key) => {
    const shared = TOP_LEVEL_CHOICES.find((one) => one === key);
    return shared && field(shared);
  });
  const items = field('projects').list((item) => item) ?? [];
  if (items.length > MAX_PROJECTS) {
    field('projects').refuse(`has more than the ${MAX_PROJECTS} allowed. Split the repository`);
    return [];
  }
  const context = { patterns: new PatternCompiler(), choices, defaults };
  return items.flatMap((item) => readProject(item, context) ?? []);
}

function readRepoFile(root: YamlValue, permissions: RepoPermissions, problems: Problems): RepoFile {
  if (root.shape === 'absent') root.refuse('is empty. Delete it to have projects discovered');
  const field = root.fields(KEYS, IGNORED_KEYS);
  const projects = readProjects(field, permissions);
  if (field('parallel_apply').boolean()) {
    field('parallel_apply').warn('has no effect: the applies of one command run in turn.');
  }
  const settings = {
    autodiscover: readAutodiscover(field('autodiscover')),
    automerge: field('automerge').boolean() ?? null,
    parallelPlan: field('parallel_plan').boolean() ?? null,
    abortOnExecutionOrderFail: field('abort_on_execution_order_fail').boolean() ?? false,
    allowedRegexpPrefixes: field('allowed_regexp_prefixes').list((item) => item.text()) ?? [],
  };
  warnOfUnknownDependencies(projects, problems);
  const onEveryBranch = projects.filter((project) => project.branch === null);
  checkCoexistence(onEveryBranch, problems);
  return { projects, ...settings, warnings: problems.warnings };
}

/** The text is untrusted. A `UserError` has one problem a line, and is safe in a comment. */
export function parseRepoFile(
  text: string,
  fileName: string,
  permissions: RepoPermissions = ALLOW_EVERYTHING,
  problems = new Problems(),
): RepoFile {
  const root = YamlValue.parse(text, fileName, problems);
  const file = root ? readRepoFile(root, permissions, problems) : DEFAULT_REPO_FILE;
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
