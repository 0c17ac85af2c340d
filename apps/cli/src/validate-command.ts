import { join } from 'node:path';
import { Command } from 'commander';
import { Problems } from '#config/problems';
import { parseRepoFile, projectsOnBranch } from '#config/repo-file';
import { readRepoConfig } from '#config/repos/repo-config';
import type { RepoSettings } from '#config/settings';
import { YamlValue } from '#config/yaml/yaml-value';
import { ProjectIndex } from '#projects/project-index';
import { findRepoFile } from '#projects/read-repo-file';
import { findDifferences } from './repo-tools/differences.js';
import { directoryTree, isDirectory, readText } from './repo-tools/directory-tree.js';
import { readServerView, type ServerOptions, withServerOptions } from './repo-tools/server-view.js';

interface Checked {
  /** Null if the directory has no such file. */
  file: string | null;
  warnings: string[];
}

export function validateCommand(): Command {
  const command = new Command('validate')
    .description('check atlantis.yaml and repos.yaml, and list where Atlantis acts differently')
    .argument('[path]', "a repository's root, its atlantis.yaml, or a repos.yaml", '.');
  return withServerOptions(command).action(validate);
}

async function validate(path: string, options: ServerOptions): Promise<void> {
  const problems = new Problems({ columns: true });
  const repo = await readServerView(options, problems);
  const { file, warnings } = (await isDirectory(path))
    ? await checkDirectory(path, repo, options.baseBranch)
    : await checkFile(path, repo, options.baseBranch);
  const files = [options.repoConfig ?? [], file ?? []].flat();
  const differences: string[] = [];
  for (const name of files) differences.push(...findDifferences(await readText(name), name));
  const verdicts = files.map((name) => `${name} is valid.`);
  if (file === null) {
    verdicts.push(
      `${path} has no ${repo.configFile ?? 'atlantis.yaml'}, so its projects are left to discovery.`,
    );
  }
  const sections = [
    titled('Warnings:', [...problems.warnings, ...warnings]),
    titled('Different from Atlantis:', differences),
    verdicts,
  ];
  console.log(sections.flatMap((lines) => lines.join('\n') || []).join('\n\n'));
}

const titled = (title: string, lines: string[]) => (lines.length > 0 ? [title, ...lines] : []);

function isServerConfig(text: string): boolean {
  const keys = YamlValue.parse(text, '', new Problems())?.entries();
  if (!keys || keys.has('version') || keys.has('projects')) return false;
  return ['repos', 'policies', 'metrics', 'team_authz'].some((key) => keys.has(key));
}

async function checkFile(file: string, repo: RepoSettings, baseBranch: string): Promise<Checked> {
  const text = await readText(file);
  const problems = new Problems({ columns: true });
  if (/(^|[/\\])repos\.ya?ml$/.test(file) || isServerConfig(text)) {
    readRepoConfig(text, file, problems);
    problems.throwIfAny();
  } else {
    projectsOnBranch(parseRepoFile(text, file, repo.permissions, problems), baseBranch);
  }
  return { file, warnings: problems.warnings };
}

/** With the repository's files at hand, its `dir`s can be checked too. */
async function checkDirectory(
  dir: string,
  repo: RepoSettings,
  baseBranch: string,
): Promise<Checked> {
  const tree = await directoryTree(dir);
  const name = findRepoFile((path) => tree.entries.has(path), repo.configFile);
  if (name === undefined) return { file: null, warnings: [] };
  const file = join(dir, name);
  const problems = new Problems({ columns: true });
  const repoFile = parseRepoFile(await readText(file), file, repo.permissions, problems);
  const index = await ProjectIndex.load(
    tree,
    { baseBranch, autoplanModules: true, repo },
    repoFile,
  );
  return { file, warnings: [...index.warnings] };
}
