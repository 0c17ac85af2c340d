import { DEFAULT_WORKSPACE, type ProjectRef } from '#core/project';
import {
  dirProblem,
  normaliseDir,
  projectNameProblem,
  workspaceProblem,
} from '#core/project-names';
import type { EngineName } from '#core/workflow';
import { type FilePattern, parseFilePattern } from '../file-pattern.js';
import type { PatternCompiler } from '../pattern.js';
import type { Pattern } from '../settings.js';
import { type Unimplemented, unimplementedTable } from '../unimplemented.js';
import type { YamlValue } from '../yaml/yaml-value.js';

export interface DeclaredProject extends ProjectRef {
  /** `file:line` */
  where: string;
  /** The project exists only for pulls whose base branch matches. */
  branch: Pattern | null;
  engine: EngineName | null;
  autoplan: boolean;
  /** Null if the file gives none, so that the default patterns hold. */
  whenModified: FilePattern[] | null;
  dependsOn: string[];
}

/** Atlantis takes these both on a project and at the top of the file. */
export const LATER_SHARED_KEYS: [string, Unimplemented][] = [
  ['delete_source_branch_on_merge', { harmless: ['false'] }],
  ['repo_locks', { harmless: ['mode=on_plan'] }],
  ['silence_pr_comments', { harmless: [''] }],
];

const LATER_KEYS = unimplementedTable([
  ...LATER_SHARED_KEYS,
  ['workflow apply_requirements', { remedy: "Set it in the server's `repos.yaml`." }],
  ['plan_requirements import_requirements', { harmless: [''] }],
  ['terraform_version', { remedy: "Remove it: the server's installed engine is used." }],
  ['execution_order_group', { harmless: ['0'], remedy: 'Use `depends_on`.' }],
  ['repo_locking', { harmless: ['true'] }],
  ['policy_check custom_policy_check', { meaningless: "only the server's `repos.yaml` sets it" }],
]);

/** In this file Atlantis reads `[` as the start of a glob, too. */
const declaredDirProblem = (dir: string) => dirProblem(dir.replaceAll('[', '*'));

export function readProject(
  value: YamlValue,
  patterns: PatternCompiler,
): DeclaredProject | undefined {
  const field = value.fields(
    ['dir', 'name', 'workspace', 'branch', 'terraform_distribution', 'autoplan', 'depends_on'],
    LATER_KEYS,
  );
  const autoplan = field('autoplan').fields(['enabled', 'when_modified']);
  const dir = field('dir').required('dir: .').checked(declaredDirProblem);
  const workspace = field('workspace').checked((text) => (text ? workspaceProblem(text) : null));
  const rest = {
    where: value.where,
    workspace: workspace || DEFAULT_WORKSPACE,
    name: field('name').checked(projectNameProblem) ?? null,
    branch: field('branch').parsed(patterns.compile) ?? null,
    engine: field('terraform_distribution').oneOf(['terraform', 'opentofu']) ?? null,
    autoplan: autoplan('enabled').boolean() ?? true,
    whenModified: autoplan('when_modified').list((item) => item.parsed(parseFilePattern)) ?? null,
    dependsOn: [...new Set(field('depends_on').list((item) => item.checked(projectNameProblem)))],
  };
  return dir === undefined ? undefined : { dir: normaliseDir(dir), ...rest };
}
