import { access, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Package } from './catalog.js';
import { findOnPath, run, withProgress, type Host } from './host.js';
import { mirrorLocation, publishMirror, TERRAFORM_REGISTRY } from './provider-mirror.js';
import type { ToolCache } from './tool-cache.js';

const TIMEOUT_MS = 20 * 60_000;

export function findConda(host: Host): string | undefined {
  return ['micromamba', 'mamba', 'conda'].map((name) => findOnPath(host, name)).find(Boolean);
}

export async function installFromConda(
  host: Host,
  cache: ToolCache,
  conda: string,
  { programs, providers }: { programs: Package[]; providers: Package[] },
): Promise<void> {
  // An environment cannot be moved, so it is made where it stays, and its programs are linked to.
  const home = await cache.newDirectory('conda-');
  const prefix = join(home, 'env');
  let isLinkedTo = false;
  try {
    await createEnvironment(host, cache, conda, prefix, [...programs, ...providers]);
    for (const program of programs) {
      const file = join(prefix, 'bin', program.name);
      await access(file);
      const entry = dirname(cache.programPath(program));
      if (await cache.publish(entry, (dir) => symlink(file, join(dir, program.name)))) {
        isLinkedTo = true;
      }
    }
    if (providers.length > 0) {
      await publishMirror(cache, providers, host.platform, (provider) =>
        join(prefix, 'plugins', mirrorLocation(TERRAFORM_REGISTRY, provider, host.platform)),
      );
    }
  } finally {
    if (!isLinkedTo) await rm(home, { recursive: true, force: true });
  }
}

async function createEnvironment(
  host: Host,
  cache: ToolCache,
  conda: string,
  prefix: string,
  packages: Package[],
): Promise<void> {
  const names = packages.map(({ condaName }) => condaName).join(', ');
  const args = ['create', '--yes', '--quiet', '--prefix', prefix];
  args.push('--override-channels', '--channel', 'conda-forge');
  args.push(...packages.map(({ condaName, version }) => `${condaName}==${version}`));
  await withProgress(host, `Installing ${names} from conda-forge with ${basename(conda)}`, () =>
    // Two installers must not share a package cache: conda does not lock it.
    cache.withScratch((downloads) =>
      run(conda, args, { env: { ...host.env, CONDA_PKGS_DIRS: downloads }, timeout: TIMEOUT_MS }),
    ),
  );
}
