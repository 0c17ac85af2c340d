import { lstat, readlink } from 'node:fs/promises';
import { join, normalize } from 'node:path';
import { UserError } from '#core/errors';
import { pluginChannelEnv } from '#engine/plugin-channel';
import { isWithin } from '#sandbox/paths';
import type { Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import { listTree, type TreeItem } from '../workspace/walk-tree.js';

/** `host/namespace/type/version/platform` */
const PACKAGE_DEPTH = 5;
const ADDRESS_DEPTH = 3;

/** The addresses of the providers that `init` has put in `dir`. */
export async function installedProviders(dir: string): Promise<string[]> {
  const depthOf = (path: string) => path.split('/').length;
  const items = await listTree(dir, (path) => depthOf(path) > ADDRESS_DEPTH);
  return items.map(({ path }) => path).filter((path) => depthOf(path) === ADDRESS_DEPTH);
}

/** For the engine's commands of a plan stage, once `init` has run. An apply gets none of it. */
export async function channelEnvOf({ host, workspace }: Run): Promise<Env> {
  const providers = await installedProviders(join(workspace.data, 'providers'));
  return pluginChannelEnv({ isSandboxed: host.sandbox.confines, providers });
}

/**
 * From an unpacked mirror `init` only makes links. Anything else would run with the apply's
 * credentials. `only` names the providers that came from the mirror, if others need not have.
 */
export async function refuseForeignProviders(
  dataDir: string,
  mirror: string,
  only?: string[],
): Promise<void> {
  const isOther = (path: string) =>
    only?.every((address) => !isWithin(address, path) && !isWithin(path, address)) ?? false;
  const dir = join(dataDir, 'providers');
  const top = await lstat(dir).catch(() => null);
  if (top && !top.isDirectory()) throw foreign('');
  for (const item of await listTree(dir, isOther)) {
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
