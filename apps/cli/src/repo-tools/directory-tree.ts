import { readdir, readFile, readlink, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { codeOf, messageOf, UserError } from '#core/errors';
import type { SourceTree, TreeEntry } from '#core/source-tree';

/** Large, and never the repository's own. */
const SKIPPED = new Set(['.git', '.terraform', '.terragrunt-cache', 'node_modules']);

export function cannotRead(path: string, error: unknown): UserError {
  const why = {
    ENOENT: 'there is no such file or directory',
    EISDIR: 'it is a directory',
    ENOTDIR: 'it is not a directory',
    EACCES: 'permission is denied',
  }[codeOf(error) ?? ''];
  return new UserError(`Cannot read ${path}: ${why ?? messageOf(error)}. Check the path.`);
}

/** Runs `read` on the path, and turns its failure into words. */
export function reading<T>(path: string, read: (path: string) => Promise<T>): Promise<T> {
  return read(path).catch((error: unknown) => {
    throw cannotRead(path, error);
  });
}

export const readText = (path: string) => reading(path, (file) => readFile(file, 'utf8'));

export const isDirectory = async (path: string) => (await reading(path, stat)).isDirectory();

/** A directory's files as if they were committed. Symlinks are not followed. */
export async function directoryTree(root: string): Promise<SourceTree> {
  const entries = new Map<string, TreeEntry>();
  const dirs = ['.'];
  for (const dir of dirs) {
    const children = await reading(join(root, dir), (at) => readdir(at, { withFileTypes: true }));
    for (const child of children.filter(({ name }) => !SKIPPED.has(name))) {
      const path = posix.join(dir, child.name);
      // Nothing changes within one command, so the place can stand for the content.
      const blobId = join(root, path);
      if (child.isDirectory()) dirs.push(path);
      else if (child.isSymbolicLink()) entries.set(path, { blobId, kind: 'symlink' });
      else if (child.isFile()) entries.set(path, { blobId, kind: 'file' });
    }
  }
  const read = async (paths: readonly string[]) => {
    const contents = new Map<string, Buffer>();
    for (const path of paths) {
      const kind = entries.get(path)?.kind;
      if (kind === undefined) continue;
      const content = await reading(join(root, path), (at) =>
        kind === 'symlink' ? readlink(at, 'buffer') : readFile(at),
      );
      contents.set(path, content);
    }
    return contents;
  };
  return { entries, read };
}
