import { LRUCache } from 'lru-cache';
import {
  DEFAULT_REPO_FILE,
  parseRepoFile,
  REPO_FILE_NAMES,
  type RepoFile,
} from '#config/repo-file';
import { UserError } from '#core/errors';
import type { LinkedTree } from './linked-tree.js';

const cache = new LRUCache<string, RepoFile>({ max: 32 });

export async function readRepoFile(tree: LinkedTree): Promise<RepoFile> {
  const { entries } = tree.source;
  for (const name of REPO_FILE_NAMES) {
    const misnamed = name.replace('.yaml', '.yml');
    if (entries.has(misnamed)) {
      throw new UserError(`${misnamed}: This name is not read. Rename the file to \`${name}\`.`);
    }
  }
  const name = REPO_FILE_NAMES.find((candidate) => entries.has(candidate));
  if (name === undefined) return DEFAULT_REPO_FILE;

  const { path } = tree.resolve(name);
  const entry = path === null ? undefined : entries.get(path);
  if (path === null || entry === undefined || entry.kind === 'submodule') {
    throw new UserError(`${name}: This links to no file in the repository. Commit a real file.`);
  }
  const key = `${name}:${entry.blobId}`;
  const cached = cache.get(key);
  if (cached) return cached;
  const content = (await tree.source.read([path])).get(path);
  const file = parseRepoFile(content?.toString('utf8') ?? '', name);
  cache.set(key, file);
  return file;
}
