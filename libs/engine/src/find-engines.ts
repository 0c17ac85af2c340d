import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { EngineVersion } from '#core/workflow';
import { findProgram } from '#sandbox/paths';

export type InstalledEngine = EngineVersion & { binary: string };

/** The first `terraform` and `tofu` on `path`, leaving out one that cannot tell its version. */
export async function findEngines(path: string): Promise<InstalledEngine[]> {
  const binaries = await Promise.all(['terraform', 'tofu'].map((name) => findProgram(name, path)));
  const distinct = [...new Set(binaries)].filter((binary) => binary !== null);
  const engines = await Promise.all(distinct.map((binary) => identify(binary, path)));
  return engines.filter((engine) => engine !== null);
}

/** By what it says, because `terraform` is often a link to OpenTofu. */
async function identify(binary: string, path: string): Promise<InstalledEngine | null> {
  const { stdout } = await promisify(execFile)(binary, ['version'], {
    cwd: '/',
    env: { PATH: path, CHECKPOINT_DISABLE: '1', TF_CLI_CONFIG_FILE: '/dev/null' },
    timeout: 60_000,
  }).catch(() => ({ stdout: '' }));
  const [, product, version] = /^(Terraform|OpenTofu) v(\S+)/m.exec(stdout) ?? [];
  if (version === undefined) return null;
  return { name: product === 'OpenTofu' ? 'opentofu' : 'terraform', version, binary };
}
