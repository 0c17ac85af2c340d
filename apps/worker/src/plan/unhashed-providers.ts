import { readlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { overridesConfig } from '#engine/cli-config';
import type { Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import { lockedProviders } from '../sources/cached-providers.js';
import { listTree } from '../workspace/walk-tree.js';

const CONFIG_FILE = 'show.tfrc';
/** `host/namespace/type/version/platform`, with nothing that means more in a CLI config. */
const PACKAGE = /^(?:\w[\w.+-]*\/){4}\w+$/;

/**
 * An engine hashes every provider at every command. `show` can be spared that for a link to the
 * locked version in the read-only mirror, which no run can have changed. Null if there is none.
 */
export async function unhashedProvidersEnv(run: Run): Promise<Env | null> {
  const { host, view, workspace } = run;
  const mirror = view.providerMirror;
  if (!host.sandbox.confines || mirror === null) return null;
  const locked = await lockedProviders(run);
  const dirs = new Map<string, string>();
  const items = await listTree(join(workspace.data, 'providers'), (path) =>
    PACKAGE.test(dirname(path)),
  );
  for (const { path, hostPath, stats } of items) {
    if (!PACKAGE.test(path) || !stats.isSymbolicLink()) continue;
    const address = dirname(dirname(path));
    const isLocked = dirname(path) === `${address}/${locked.get(address)?.version}`;
    const dir = join(mirror, path);
    if (isLocked && (await readlink(hostPath)) === dir) dirs.set(address, dir);
  }
  if (dirs.size === 0) return null;
  await writeFile(join(workspace.tools, CONFIG_FILE), overridesConfig(dirs));
  return { TF_CLI_CONFIG_FILE: join(view.tools, CONFIG_FILE) };
}
