import { mkdir, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '#core/errors';
import type { RunSpec } from '#core/run-gateway';
import type { EngineVersion } from '#core/workflow';
import { cliConfig, type ProviderSources } from '#engine/cli-config';
import { namesOnPath, programOf } from '#engine/commands';
import type { RunPaths, RunView } from '#sandbox/sandbox';
import type { RunHost } from '../run-host.js';
import { fetchFor } from '../sources/stores.js';
import { CLI_CONFIG_FILE } from './environment.js';

interface Run {
  host: RunHost;
  spec: RunSpec;
  view: RunView;
  workspace: RunPaths;
}

/** The installed program of exactly that version, else a download of it. */
export async function engineBinaryOf(
  { engines, stores }: RunHost,
  spec: RunSpec,
  stop: AbortSignal,
): Promise<string> {
  const wanted = spec.engine;
  const binary =
    engines.find((one) => one.name === wanted.name && one.version === wanted.version)?.binary ??
    (await fetchFor({ spec, stop }, async () => stores.engines?.ensure(wanted)));
  if (binary) return binary;
  const describe = (one: EngineVersion) => `${programOf(one)} ${one.version}`;
  throw new UserError(
    `This run needs ${describe(wanted)}, and the worker has ` +
      `${engines.map(describe).join(' and ') || 'no engine'}. Install that version, or plan again.`,
  );
}

/** `cached` counts only where the worker has a provider cache. */
export function writeCliConfig(
  { host, spec, view, workspace }: Run,
  cached: ProviderSources['cached'] = { all: [], exclusive: [] },
): Promise<void> {
  const config = cliConfig({
    mirror: view.providerMirror,
    cached: host.stores.providers ? cached : undefined,
    allowed: spec.sources?.providers,
  });
  return writeFile(join(workspace.tools, CLI_CONFIG_FILE), config);
}

export async function writeTools(run: Run): Promise<void> {
  const bin = join(run.workspace.tools, 'bin');
  await writeCliConfig(run);
  await mkdir(bin);
  for (const name of namesOnPath(run.spec.engine)) {
    await symlink(run.view.engineBinary, join(bin, name));
  }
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
