import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findConda } from '#cli/demo/tools/conda';
import { thisHost } from '#cli/demo/tools/host';
import { toolCacheDir } from '#cli/demo/tools/tool-cache';

/** Installs `name=version` packages from conda-forge into the tool cache, once. */
export function condaEnvironment(packages) {
  const host = thisHost(console.error);
  const name = packages.join('-').replaceAll('terraform-provider-', '').replaceAll('=', '-');
  const prefix = join(toolCacheDir(host), name);
  const done = join(prefix, 'complete');
  if (existsSync(done)) return prefix;
  const conda = findConda(host);
  if (!conda) throw new Error('Put micromamba, mamba or conda on PATH, then try again.');
  const args = ['create', '--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
  execFileSync(conda, [...args, '--prefix', prefix, ...packages], { stdio: 'inherit' });
  writeFileSync(done, '');
  return prefix;
}
