import { LRUCache } from 'lru-cache';
import {
  DEFAULT_REPO_FILE,
  parseRepoFile,
  REPO_FILE_NAMES,
  type RepoFile,
} from '#config/repo-file';
import type { RepoReading } from '#config/repos/repo-keys';
import { UserError } from '#core/errors';
import type { LinkedTree } from './linked-tree.js';

const cache = new LRUCache<string, RepoFile>({ max: 32 });

export function repoFileNames(configFile: string | null): readonly string[] {
  return configFile === null ? REPO_FILE_NAMES : [configFile];
}

/** Undefined if the repository has none. */
export function findRepoFile(
  exists: (path: string) => boolean,
  configFile: string | null,
): string | undefined {
  const names = repoFileNames(configFile);
  for (const name of names.filter((one) => one.endsWith('.yaml'))) {
    const misnamed = name.replace(/\.yaml$/, '.yml');
    if (exists(misnamed)) {
      throw new UserError(`${misnamed}: This name is not read. Rename the file to \`${name}\`.`);
    }
  }
  return names.find(exists);
}

export async function readRepoFile(tree: LinkedTree, repo: RepoReading): Promise<RepoFile> {
  const { entries } = tree.source;
  const name = findRepoFile((path) => entries.has(path), repo.configFile);
  if (name === undefined) return DEFAULT_REPO_FILE;

  const { path } = tree.resolve(name);
  const entry = path === null ? undefined : entries.get(path);
  if (path === null || entry === undefined || entry.kind === 'submodule') {
    throw new UserError(`${name}: This links to no file in the repository. Commit a real file.`);
  }
  const key = JSON.stringify([name, entry.blobId, repo.permissions]);
  const cached = cache.get(key);
  if (cached) return cached;
  const content = (await tree.source.read([path])).get(path);
  const file = parseRepoFile(content?.toString('utf8') ?? '', name, repo.permissions);
  cache.set(key, file);
  return file;
}
