import { lstat, readlink } from 'node:fs/promises';
import { join, normalize } from 'node:path';
import { UserError } from '#core/errors';
import { isWithin } from '#sandbox/paths';
import { listTree, type TreeItem } from '../workspace/walk-tree.js';

/** `host/namespace/type/version/platform` */
const PACKAGE_DEPTH = 5;

/** From an unpacked mirror `init` only makes links. Anything else would run with the apply's credentials. */
export async function refuseForeignProviders(dataDir: string, mirror: string): Promise<void> {
  const dir = join(dataDir, 'providers');
  const top = await lstat(dir).catch(() => null);
  if (top && !top.isDirectory()) throw foreign('');
  for (const item of await listTree(dir)) {
    if (!(await isAsInitLeavesIt(item, mirror))) throw foreign(item.path);
  }
}

async function isAsInitLeavesIt(item: TreeItem, mirror: string): Promise<boolean> {
  const { path, hostPath, stats } = item;
  if (path.split('/').length < PACKAGE_DEPTH) return stats.isDirectory();
  if (stats.isFile()) return path.endsWith('.lock') && stats.size === 0n;
  if (!stats.isSymbolicLink()) return false;
  const target = await readlink(hostPath);
  return target === normalize(target) && isWithin(mirror, target);
}

function foreign(path: string): UserError {
  return new UserError(
    `${join('$TF_DATA_DIR/providers', path)} is not a link into the provider mirror. Either the ` +
      'plan stage replaced a provider, or --provider-mirror holds zip files, which must be unpacked.',
  );
}
