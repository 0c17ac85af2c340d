import { execFile } from 'node:child_process';
import { readdir } from 'node:fs/promises';
import { delimiter } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import type { EngineVersion } from '#core/workflow';
import { findProgram } from '#sandbox/paths';

export type InstalledEngine = EngineVersion & { binary: string };

const VERSIONED_NAME = /^(?:terraform|tofu)\d+\.\d+\.\d+(?:-[\w.]+)?$/;
const AT_ONCE = 4;

/**
 * The first `terraform` and `tofu` on `path`, then those named like `tofu1.9.0`, newest first.
 * Leaves out one that cannot tell its version.
 */
export async function findEngines(path: string): Promise<InstalledEngine[]> {
  const names = ['terraform', 'tofu', ...(await versionedNames(path))];
  const binaries = await Promise.all(names.map((name) => findProgram(name, path)));
  const distinct = [...new Set(binaries)].filter((binary) => binary !== null);
  const engines = await pLimit(AT_ONCE).map(distinct, (binary) => identify(binary, path));
  return engines.filter((engine) => engine !== null);
}

async function versionedNames(path: string): Promise<string[]> {
  const listings = path.split(delimiter).map((dir) => readdir(dir).catch(() => []));
  const names = (await Promise.all(listings)).flat().filter((name) => VERSIONED_NAME.test(name));
  return names.toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }));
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
