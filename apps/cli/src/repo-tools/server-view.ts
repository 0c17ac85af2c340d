import { type Command, InvalidArgumentError } from 'commander';
import type { Problems } from '#config/problems';
import { repoIdProblem } from '#config/repo-allowlist';
import { ALLOW_EVERYTHING } from '#config/repo-file/choices';
import { readRepoConfig } from '#config/repos/repo-config';
import { resolveRepo } from '#config/resolve';
import type { RepoSettings } from '#config/settings';
import { readText } from './directory-tree.js';

export interface ServerOptions {
  repoConfig?: string;
  repoId?: string;
  baseBranch: string;
}

const ANY_REPOSITORY = { source: '.*', test: () => true };

function parseRepoId(id: string): string {
  const problem = repoIdProblem(id);
  if (problem !== null) throw new InvalidArgumentError(`It ${problem}.`);
  return id;
}

export function withServerOptions(command: Command): Command {
  return command
    .option('--repo-config <file>', "the server's repos.yaml; without it, every key is allowed")
    .option('--repo-id <id>', 'such as github.com/acme/infra, to choose its entries', parseRepoId)
    .option('--base-branch <name>', 'the branch that pull requests go into', 'main');
}

/** How the server would read the repository. Throws if the server would not start. */
export async function readServerView(
  { repoConfig, repoId }: ServerOptions,
  problems: Problems,
): Promise<RepoSettings> {
  if (repoConfig === undefined) {
    return { ...resolveRepo({ repos: [] }, ''), permissions: ALLOW_EVERYTHING };
  }
  const config = readRepoConfig(await readText(repoConfig), repoConfig, problems);
  problems.throwIfAny();
  if (repoId !== undefined) return resolveRepo(config, repoId);
  if (config.repos.length > 1) {
    problems.warn(repoConfig, 'Every entry is taken to match. Choose with `--repo-id`.');
  }
  const repos = config.repos.map((entry) => ({ ...entry, id: ANY_REPOSITORY }));
  return resolveRepo({ ...config, repos }, '');
}
