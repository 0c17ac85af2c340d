import type { BigIntStats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { isLinkFree } from './plain-files.js';

export interface TreeItem {
  /** Relative to the tree, one character for each byte, because a file name need not be UTF-8. */
  path: string;
  hostPath: Buffer;
  stats: BigIntStats;
}

export function hostPathOf(root: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(root), Buffer.from(path && `/${path}`, 'latin1')]);
}

/** Parents first, in a fixed order, never through a link. Empty if `root` is no real directory. */
export async function listTree(
  root: string,
  skip: (path: string) => boolean = () => false,
): Promise<TreeItem[]> {
  if (!(await isLinkFree(root)) || !(await lstat(root)).isDirectory()) return [];
  const items: TreeItem[] = [];
  const dirs = [''];
  for (const dir of dirs) {
    const names = await readdir(hostPathOf(root, dir), { encoding: 'latin1' });
    const paths = names.toSorted().map((name) => (dir ? `${dir}/${name}` : name));
    const found = paths.filter((path) => !skip(path)).map((path) => describe(root, path));
    for (const item of await Promise.all(found)) {
      items.push(item);
      if (item.stats.isDirectory()) dirs.push(item.path);
    }
  }
  return items;
}

export function listCheckout(repo: string): Promise<TreeItem[]> {
  return listTree(repo, (path) => path === '.git');
}

async function describe(root: string, path: string): Promise<TreeItem> {
  const hostPath = hostPathOf(root, path);
  return { path, hostPath, stats: await lstat(hostPath, { bigint: true }) };
}
