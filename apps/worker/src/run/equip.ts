import { mkdir, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '#core/errors';
import type { EngineVersion } from '#core/workflow';
import { cliConfig } from '#engine/cli-config';
import { namesOnPath, programOf } from '#engine/commands';
import type { InstalledEngine } from '#engine/find-engines';
import type { RunView } from '#sandbox/sandbox';
import { CLI_CONFIG_FILE } from './environment.js';

export function chooseEngine(installed: InstalledEngine[], wanted: EngineVersion): InstalledEngine {
  const engine = installed.find(
    (one) => one.name === wanted.name && one.version === wanted.version,
  );
  if (engine) return engine;
  const describe = (one: EngineVersion) => `${programOf(one)} ${one.version}`;
  throw new UserError(
    `This run needs ${describe(wanted)}, and the worker has ` +
      `${installed.map(describe).join(' and ') || 'no engine'}. Install that version, or plan again.`,
  );
}

export async function writeTools(dir: string, engine: EngineVersion, view: RunView): Promise<void> {
  await writeFile(join(dir, CLI_CONFIG_FILE), cliConfig(view.providerMirror));
  await mkdir(join(dir, 'bin'));
  for (const name of namesOnPath(engine)) await symlink(view.engineBinary, join(dir, 'bin', name));
}

/** A mount's `bin` directory, else the mount itself; for a single file, the directory it is in. */
export function programDirsOf(mounts: string[]): Promise<string[]> {
  const isDirectory = async (path: string) => (await stat(path).catch(() => null))?.isDirectory();
  return Promise.all(
    mounts.map(async (mount) => {
      if (await isDirectory(join(mount, 'bin'))) return join(mount, 'bin');
      return (await isDirectory(mount)) ? mount : dirname(mount);
    }),
  );
}
