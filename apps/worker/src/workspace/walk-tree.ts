import { lstatSync, readdirSync, type BigIntStats } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { isLinkFree } from './plain-files.js';

/** A walk is several times faster without the thread pool, but has to let other work in. */
const SLICE_MS = 5;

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
  const prefix = `${Buffer.from(root).toString('latin1')}/`;
  let pauseAt = performance.now() + SLICE_MS;
  for (const dir of dirs) {
    for (const name of readdirSync(hostPathOf(root, dir), { encoding: 'latin1' }).toSorted()) {
      const path = dir ? `${dir}/${name}` : name;
      if (skip(path)) continue;
      const hostPath = Buffer.from(prefix + path, 'latin1');
      const stats = lstatSync(hostPath, { bigint: true });
      items.push({ path, hostPath, stats });
      if (stats.isDirectory()) dirs.push(path);
      if (performance.now() < pauseAt) continue;
      await setImmediate();
      pauseAt = performance.now() + SLICE_MS;
    }
  }
  return items;
}

export function listCheckout(repo: string): Promise<TreeItem[]> {
  return listTree(repo, (path) => path === '.git');
}
