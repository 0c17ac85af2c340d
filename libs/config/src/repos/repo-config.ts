import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { didYouMean } from '#core/suggest';
import { DEFAULT_WORKFLOW } from '#core/workflow';
import { PatternCompiler } from '../pattern.js';
import type { Problems } from '../problems.js';
import { repoIdProblem } from '../repo-allowlist.js';
import type { Pattern, RepoEntry, ServerRepoConfig, Stages } from '../settings.js';
import { unimplementedTable } from '../unimplemented.js';
import { YamlValue } from '../yaml/yaml-value.js';
import { readPolicies } from './policies.js';
import { readRule } from './rules.js';
import { readWorkflows } from './workflows.js';

const LATER_TOP_KEYS = unimplementedTable([['metrics team_authz external_stores', {}]]);

const LATER_REPO_KEYS = unimplementedTable([
  [
    `plan_requirements import_requirements allowed_overrides allowed_workflows silence_pr_comments
     pre_workflow_hooks post_workflow_hooks`,
    { harmless: [''] },
  ],
  ['allow_custom_workflows delete_source_branch_on_merge', { harmless: ['false'] }],
  ['repo_config_file', { harmless: ['atlantis.yaml'] }],
  ['repo_locking', { harmless: ['true'] }],
  ['repo_locks', { harmless: ['mode=on_plan'] }],
  ['autodiscover', { remedy: 'Set it in `atlantis.yaml`.' }],
]);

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
  const field = value.fields(
    [
      'id',
      'branch',
      'apply_requirements',
      'workflow',
      'managed_state',
      'policy_check',
      'custom_policy_check',
      'rules',
    ],
    LATER_REPO_KEYS,
  );
  const id = field('id')
    .required('id: github.com/acme/infra')
    .parsed((text) => parseId(text, patterns));
  const rest = {
    branch: field('branch').parsed(patterns.compile),
    applyRequirements: field('apply_requirements').list((item) =>
      item.oneOf(['approved', 'mergeable', 'undiverged']),
    ),
    workflow: field('workflow').parsed((name) => findWorkflow(name, workflows)),
    managedState: field('managed_state').boolean(),
    policyCheck: field('policy_check').boolean(),
    customPolicyCheck: field('custom_policy_check').boolean(),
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
  const field = root.fields(['repos', 'workflows', 'policies'], LATER_TOP_KEYS);
  const workflows = readWorkflows(field('workflows'));
  const patterns = new PatternCompiler();
  return {
    repos: field('repos').list((repo) => readRepo(repo, workflows, patterns)) ?? [],
    defaultWorkflow: workflows.get('default'),
    policies: readPolicies(field('policies')),
  };
}
