import { UserError } from '#core/errors';
import { DEFAULT_WORKSPACE, type ProjectRef } from '#core/project';
import {
  dirProblem,
  normaliseDir,
  projectNameProblem,
  workspaceProblem,
} from '#core/project-names';
import type { EngineName } from '#core/workflow';
import { type FilePattern, parseFilePattern } from '../file-pattern.js';
import { Glob } from '../glob.js';
import { OVERRIDABLE_KEYS } from '../overridable.js';
import type { ProjectChoices } from '../overrides.js';
import type { PatternCompiler } from '../pattern.js';
import type { Pattern } from '../settings.js';
import type { YamlValue } from '../yaml/yaml-value.js';
import type { ChoiceReader } from './choices.js';

export interface DeclaredProject extends ProjectRef {
  /** `file:line` */
  where: string;
  /** Set if `dir` is a pattern, which stands for one project in each directory that it matches. */
  glob: Glob | null;
  /** The project exists only for pulls whose base branch matches. */
  branch: Pattern | null;
  engine: EngineName | null;
  /** Exact, with all three numbers and no `v`. */
  terraformVersion: string | null;
  autoplan: boolean;
  /** Null if the file gives none, so that the default patterns hold. */
  whenModified: FilePattern[] | null;
  dependsOn: string[];
  executionOrderGroup: number;
  choices: ProjectChoices;
}

export interface ProjectContext {
  patterns: PatternCompiler;
  choices: ChoiceReader;
  defaults: ProjectChoices;
}

const KEYS = [
  'dir',
  'name',
  'workspace',
  'branch',
  'terraform_version',
  'terraform_distribution',
  'autoplan',
  'depends_on',
  'execution_order_group',
  ...OVERRIDABLE_KEYS,
] as const;

function parseDir(text: string): Pick<DeclaredProject, 'dir' | 'glob'> {
  const problem = dirProblem(text.replaceAll(/[*?[]/g, '_'));
  if (problem !== null) throw new UserError(problem);
  const dir = normaliseDir(text);
  if (/[*?[]/.test(dir)) return { dir, glob: new Glob(dir) };
  if (dir.includes('\\')) throw new UserError('has a backslash. Separate directories with `/`');
  return { dir, glob: null };
}

/** As in Atlantis, `1.10` is 1.10.0 and not the newest of that line. */
function parseVersion(text: string): string {
  const match = /^v?(\d{1,6})(?:\.(\d{1,6}))?(?:\.(\d{1,6}))?(-[\dA-Za-z.-]{1,40})?$/.exec(text);
  if (!match) {
    throw new UserError(
      'must be one version, such as `1.9.8`. A constraint belongs in `required_version`',
    );
  }
  const [, major = '0', minor = '0', patch = '0', prerelease = ''] = match;
  return [major, minor, patch].map(Number).join('.') + prerelease;
}

function parseGroup(text: string): number {
  if (!/^[-+]?\d{1,9}$/.test(text)) throw new UserError('must be a whole number');
  return Number(text);
}

export function readProject(
  value: YamlValue,
  { patterns, choices, defaults }: ProjectContext,
): DeclaredProject | undefined {
  const field = value.fields(KEYS);
  const autoplan = field('autoplan').fields(['enabled', 'when_modified']);
  const place = field('dir').required('dir: .').parsed(parseDir);
  const workspace = field('workspace').checked((text) => (text ? workspaceProblem(text) : null));
  const rest = {
    where: value.where,
    workspace: workspace || DEFAULT_WORKSPACE,
    name: field('name').checked(projectNameProblem) ?? null,
    branch: field('branch').parsed(patterns.compile) ?? null,
    engine: field('terraform_distribution').oneOf(['terraform', 'opentofu']) ?? null,
    terraformVersion: field('terraform_version').parsed(parseVersion) ?? null,
    autoplan: autoplan('enabled').boolean() ?? true,
    whenModified: autoplan('when_modified').list((item) => item.parsed(parseFilePattern)) ?? null,
    dependsOn: [...new Set(field('depends_on').list((item) => item.checked(projectNameProblem)))],
    executionOrderGroup: field('execution_order_group').parsed(parseGroup) ?? 0,
    choices: { ...defaults, ...choices.read(field) },
  };
  if (place?.glob && rest.name !== null) {
    return field('name').refuse('cannot go with a `dir` that is a glob. Remove one of the two');
  }
  return place && { ...place, ...rest };
}
