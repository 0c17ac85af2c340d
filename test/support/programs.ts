import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { findConda, installFromConda } from '#cli/demo/tools/conda';
import { findOnPath, isExecutable, isOpenToOthers, run, type Host } from '#cli/demo/tools/host';
import { isScript, isOlder } from '#cli/demo/tools/installed-program';
import { installSystemPackage } from '#cli/demo/tools/system-package';
import { ToolCache, toolCacheDir } from '#cli/demo/tools/tool-cache';
import { messageOf, UserError } from '#core/errors';

interface Source {
  condaName: string;
  version: string;
  /** The arguments that print a version, and the oldest one that is taken from PATH. */
  probe: [args: string, minimum: string];
  debianName?: string;
}

/** What only tests need. The demo's programs are in its own catalog. */
const SOURCES = {
  postgres: {
    condaName: 'postgresql',
    version: '18.6',
    probe: ['--version', '14'],
    debianName: 'postgresql',
  },
  'redis-server': {
    condaName: 'redis-server',
    version: '8.8.0',
    probe: ['--version', '6.2'],
    debianName: 'redis-server',
  },
  // 4.18 stalls writes for its first 15 seconds.
  weed: { condaName: 'seaweedfs', version: '4.09', probe: ['version', '4.09'] },
  conftest: { condaName: 'conftest', version: '0.68.0', probe: ['--version', '0.60'] },
  helm: { condaName: 'kubernetes-helm', version: '4.2.0', probe: ['version --short', '3.12'] },
  'docker-compose': { condaName: 'docker-compose', version: '5.5.1', probe: ['version', '2.20'] },
  terragrunt: { condaName: 'terragrunt', version: '1.0.6', probe: ['--version', '1.0'] },
  atlantis: { condaName: 'atlantis', version: '0.9.0', probe: ['version', '0.9'] },
  trivy: { condaName: 'trivy', version: '0.70.0', probe: ['--version', '0.60'] },
  'kube-apiserver': {
    condaName: 'kubernetes-server',
    version: '1.34.3',
    probe: ['--version', '1.30'],
  },
  etcd: {
    condaName: 'etcd',
    version: '3.4.16',
    probe: ['--version', '3.4'],
    debianName: 'etcd-server',
  },
  kubectl: {
    condaName: 'kubernetes-client',
    version: '1.34.3',
    probe: ['version --client', '1.30'],
  },
} satisfies Record<string, Source>;

export type TestProgram = keyof typeof SOURCES;

const packageOf = (name: TestProgram) => ({ name, release: null, ...(SOURCES[name] as Source) });

/** Installs all that are missing in one environment. Several processes may do so at once. */
export async function installPrograms(host: Host, names: TestProgram[]): Promise<void> {
  const found = await Promise.all(names.map((name) => findProgram(host, name)));
  const programs = names.filter((_, index) => !found[index]).map(packageOf);
  if (programs.length === 0) return;

  const conda = findConda(host);
  if (conda !== undefined) {
    const cache = new ToolCache(toolCacheDir(host));
    await cache.prepare();
    for (const program of programs) await cache.removeIfBroken(program);
    try {
      return await installFromConda(host, cache, conda, { programs, providers: [] });
    } catch (error) {
      host.report(`conda-forge did not work (${messageOf(error)}). Trying the next source.`);
    }
  }
  if (!findOnPath(host, 'apt-get')) return;
  for (const { debianName } of programs) {
    if (debianName) await installSystemPackage(host, debianName);
  }
}

export async function ensureProgram(host: Host, name: TestProgram): Promise<string> {
  const file =
    (await findProgram(host, name)) ??
    (await installPrograms(host, [name]).then(() => findProgram(host, name)));
  if (file !== undefined) return file;
  throw new UserError(
    `${name} is missing. Put ${name} ${SOURCES[name].probe[1]} or newer on PATH, or micromamba, which then installs it from conda-forge.`,
  );
}

/** The real file, as a sandbox cannot follow a link that leads out of it. */
async function findProgram(host: Host, name: TestProgram): Promise<string | undefined> {
  const cached = new ToolCache(toolCacheDir(host)).programPath(packageOf(name));
  if (isExecutable(cached)) return realpathSync(cached);
  for (const file of [findOnPath(host, name), ...(name === 'postgres' ? debianServers() : [])]) {
    if (file && (await isUsable(host, name, file))) {
      // Debian's redis-server is a link to a program that acts on the name it was called by.
      return name === 'redis-server' ? file : realpathSync(file);
    }
  }
  return undefined;
}

/** Debian keeps PostgreSQL's server off PATH. */
function debianServers(): string[] {
  const root = '/usr/lib/postgresql';
  const versions = existsSync(root) ? readdirSync(root) : [];
  return versions.map((version) => join(root, version, 'bin', 'postgres')).filter(isExecutable);
}

async function isUsable(host: Host, name: TestProgram, file: string): Promise<boolean> {
  // A version manager's shim works neither in the sandbox nor with the bare environment of a rig.
  if (await isScript(file)) return false;
  if (name === 'postgres' && host.isRoot && !isOpenToOthers(file)) return false;
  const [args, minimum] = SOURCES[name].probe;
  const options = { env: host.env, timeout: 30_000 };
  const version = /\d+\.\d+/.exec(await run(file, args.split(' '), options).catch(() => ''));
  return version !== null && !isOlder(version[0], minimum);
}
