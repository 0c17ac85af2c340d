import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { didYouMean } from '#core/suggest';
import { DEFAULT_WORKFLOW } from '#core/workflow';
import { readAutodiscover } from '../autodiscover.js';
import { OVERRIDABLE_KEYS, readOverridable } from '../overridable.js';
import { PatternCompiler } from '../pattern.js';
import type { Problems } from '../problems.js';
import { repoIdProblem } from '../repo-allowlist.js';
import type { Pattern, RepoEntry, ServerRepoConfig, Stages } from '../settings.js';
import { unimplementedTable } from '../unimplemented.js';
import { YamlValue } from '../yaml/yaml-value.js';
import { HOOK_KEYS, readHooks } from './hooks.js';
import { readPolicies } from './policies.js';
import { parseConfigFilePath } from './repo-keys.js';
import { readRule } from './rules.js';
import { readMetricsPath, readTeamAuthz } from './server-keys.js';
import { readWorkflows } from './workflows.js';

const LATER_TOP_KEYS = unimplementedTable([
  ['external_stores', { meaningless: 'plans are sealed and kept in `--artifact-store`' }],
]);

const REPO_KEYS = [
  'id',
  'branch',
  'repo_config_file',
  'allowed_overrides',
  'allowed_workflows',
  'allow_custom_workflows',
  'autodiscover',
  'managed_state',
  'rules',
  ...OVERRIDABLE_KEYS,
  ...HOOK_KEYS,
] as const;

function parseId(text: string, patterns: PatternCompiler): string | Pattern {
  if (text.startsWith('/')) return patterns.compile(text);
  const problem = text.includes('*')
    ? 'takes no `*`; write a regular expression such as `/.*/`'
    : repoIdProblem(text);
  if (problem !== null) throw new UserError(problem);
  return text;
}

function findWorkflow(name: string, workflows: Map<string, Stages>): Stages {
  const workflow = workflows.get(name) ?? (name === 'default' ? DEFAULT_WORKFLOW : undefined);
  if (workflow) return workflow;
  const remedy = didYouMean(name, workflows.keys(), 'Define it under `workflows`.');
  throw new UserError(`names ${inlineCode(name)}, which does not exist. ${remedy}`);
}

function readRepo(
  value: YamlValue,
  workflows: Map<string, Stages>,
  patterns: PatternCompiler,
): RepoEntry | undefined {
  const field = value.fields(REPO_KEYS);
  const id = field('id')
    .required('id: github.com/acme/infra')
    .parsed((text) => parseId(text, patterns));
  const rest = {
    branch: field('branch').parsed(patterns.compile),
    ...readOverridable(field),
    ...readHooks(field),
    repoConfigFile: field('repo_config_file').parsed(parseConfigFilePath),
    allowedOverrides: field('allowed_overrides').list((item) => item.oneOf(OVERRIDABLE_KEYS)),
    allowedWorkflows: field('allowed_workflows').list((item) =>
      item.parsed((name) => findWorkflow(name, workflows) && name),
    ),
    allowCustomWorkflows: field('allow_custom_workflows').boolean(),
    autodiscover: readAutodiscover(field('autodiscover')),
    workflow: field('workflow').parsed((name) => findWorkflow(name, workflows)),
    managedState: field('managed_state').boolean(),
    rules: field('rules').list(readRule) ?? [],
  };
  return id === undefined ? undefined : { id, ...rest };
}

/** Reads `repos.yaml`. The result counts only if nothing was added to `problems`. */
export function readRepoConfig(
  text: string,
  fileName: string,
  problems: Problems,
): ServerRepoConfig {
  const root = YamlValue.parse(text, fileName, problems);
  if (root === undefined) return { repos: [] };
  if (root.shape === 'absent') root.refuse('is empty. Add `repos:`, or do not pass the file');
  const field = root.fields(
    ['repos', 'workflows', 'policies', 'metrics', 'team_authz'],
    LATER_TOP_KEYS,
  );
  const workflows = readWorkflows(field('workflows'));
  const patterns = new PatternCompiler();
  return {
    repos: field('repos').list((repo) => readRepo(repo, workflows, patterns)) ?? [],
    defaultWorkflow: workflows.get('default'),
    workflows,
    policies: readPolicies(field('policies')),
    teamAuthz: readTeamAuthz(field('team_authz')),
    metricsPath: readMetricsPath(field('metrics')),
  };
}
