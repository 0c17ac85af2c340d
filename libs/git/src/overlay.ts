import { createHash } from 'node:crypto';
import { parentsOf, type GeneratedFile } from '#core/generated-files';
import type { SourceTree } from '#core/source-tree';
import { objectFormatOf } from './object-id.js';

/**
 * The tree of `commitSha` as if `files` had been committed. They stay in memory, since they may
 * hold secrets and a mirror is neither sealed nor ever pruned.
 */
export function overlayTree(
  tree: SourceTree,
  commitSha: string,
  files: GeneratedFile[],
): SourceTree {
  const isReplaced = touchedBy(files);
  const entries = new Map([...tree.entries].filter(([path]) => !isReplaced(path)));
  const contents = new Map<string, Buffer>();
  for (const { path, kind, base64 } of files) {
    if (kind === 'deleted') continue;
    const content = Buffer.from(base64, 'base64');
    // Git's own id, so that a file which is written again as it was counts as unchanged.
    const hash = createHash(objectFormatOf(commitSha)).update(`blob ${content.length}\0`);
    entries.set(path, { kind, blobId: hash.update(content).digest('hex') });
    contents.set(path, content);
  }
  return {
    entries,
    async read(paths) {
      const found = await tree.read(paths.filter((path) => !isReplaced(path)));
      for (const path of paths) {
        const content = contents.get(path);
        if (content) found.set(path, content);
      }
      return found;
    },
  };
}

/** Whether a committed file has to give way to `files`: it is at, below or above one of them. */
export function touchedBy(files: GeneratedFile[]): (path: string) => boolean {
  const paths = new Set(files.map(({ path }) => path));
  const directories = new Set(
    files.flatMap(({ path, kind }) => (kind === 'deleted' ? [] : parentsOf(path))),
  );
  return (path) =>
    paths.has(path) || directories.has(path) || parentsOf(path).some((one) => paths.has(one));
}
