import { join } from 'node:path';
import picomatch from 'picomatch';
import { commentArgsVariable } from '#core/comment/comment-args';
import { engineWorkspaceOf } from '#core/engine-workspace';
import type { ProjectRef } from '#core/project';
import type { RunSpec } from '#core/run-gateway';
import { ownerAndName } from '#core/repo-name';
import { programOf } from '#engine/commands';
import { managedStateEnv } from '#engine/managed-state';
import type { RunView } from '#sandbox/sandbox';

export type Env = Record<string, string>;

export const CLI_CONFIG_FILE = 'cli.tfrc';

/** Sealing depends on these, so no step may set them. */
export const FIXED_VARIABLES = ['TF_DATA_DIR', 'TF_CLI_CONFIG_FILE'];

const SYSTEM_PATH = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];

export function passedVariables(
  workerEnv: NodeJS.ProcessEnv,
  globs: string[],
  withheld: string[],
): Env {
  const isAskedFor = picomatch(globs);
  // A plugin cache of the host's cannot be written by a run, which then installs no provider.
  const isKeptBack = (name: string) =>
    /^(?:PLANLOCK_|ATLANTIS_|TF_PLUGIN_CACHE_DIR$)/i.test(name) || withheld.includes(name);
  const passed: Env = {};
  for (const [name, value] of Object.entries(workerEnv)) {
    if (value !== undefined && isAskedFor(name) && !isKeptBack(name)) passed[name] = value;
  }
  return passed;
}

export interface EnvironmentFacts {
  spec: RunSpec;
  view: RunView;
  /** Directories of `--sandbox-mount` to search for programs. */
  programDirs: string[];
  /** The passed variables and this phase's credentials. */
  given: Env;
}

export function baseEnvironment({ spec, view, programDirs, given }: EnvironmentFacts): Env {
  return {
    AWS_EC2_METADATA_DISABLED: 'true',
    LANG: 'C.UTF-8',
    ...given,
    ...(spec.managedState && managedStateEnv(spec.managedState)),
    ...(view.tmpdirVariable !== null && { TMPDIR: view.tmpdirVariable }),
    PATH: [join(view.tools, 'bin'), ...programDirs, ...SYSTEM_PATH].join(':'),
    HOME: view.home,
    CHECKPOINT_DISABLE: '1',
    TF_IN_AUTOMATION: 'true',
    TF_INPUT: '0',
    TF_WORKSPACE: engineWorkspaceOf(spec),
    TF_DATA_DIR: view.data,
    TF_CLI_CONFIG_FILE: join(view.tools, CLI_CONFIG_FILE),
    WORKSPACE: spec.project.workspace,
    ATLANTIS_TERRAFORM_VERSION: spec.engine.version,
  };
}

/** What Atlantis gives to custom steps. `dir` is the project's directory as the run sees it. */
export function customStepVariables(spec: RunSpec, dir: string): Env {
  const { pull, project } = spec;
  const base = ownerAndName(pull.baseRepo);
  const head = ownerAndName(pull.headRepo);
  const args = spec.phase === 'plan' ? spec.args : [];
  return {
    ...(spec.standing && {
      ATLANTIS_PR_APPROVED: String(spec.standing.approved),
      ATLANTIS_PR_MERGEABLE: String(spec.standing.mergeable),
    }),
    ATLANTIS_TERRAFORM_DISTRIBUTION: programOf(spec.engine),
    BASE_BRANCH_NAME: pull.baseBranch,
    BASE_REPO_NAME: base.name,
    BASE_REPO_OWNER: base.owner,
    COMMENT_ARGS: commentArgsVariable(args),
    HEAD_BRANCH_NAME: pull.headBranch,
    HEAD_COMMIT: pull.headSha,
    HEAD_REPO_NAME: head.name,
    HEAD_REPO_OWNER: head.owner,
    PLANFILE: join(dir, planFileName(project)),
    POLICYCHECKFILE: join(dir, `${fileStem(project)}-policyout.json`),
    PROJECT_NAME: project.name ?? '',
    PULL_AUTHOR: pull.author,
    PULL_NUM: String(pull.number),
    PULL_URL: pull.url,
    REPO_REL_DIR: project.dir,
    SHOWFILE: join(dir, `${fileStem(project)}.json`),
    USER_NAME: spec.actor,
  };
}

export function planFileName(project: ProjectRef): string {
  return `${fileStem(project)}.tfplan`;
}

function fileStem({ name, workspace }: ProjectRef): string {
  return (name === null ? workspace : `${name}-${workspace}`).replaceAll('/', '::');
}
