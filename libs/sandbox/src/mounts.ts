import { readlink, realpath, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isWithin } from './paths.js';

/** A host path, free of links, and where a run sees it. */
export interface Mount {
  source: string;
  target: string;
}

export interface HiddenPath {
  path: string;
  isDirectory: boolean;
}

export interface SystemFiles {
  mounts: Mount[];
  links: { path: string; pointsTo: string }[];
}

const SYSTEM_DIRS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];

/** What programs need to start, resolve names and verify TLS. The rest of `/etc` may hold secrets. */
const SYSTEM_CONFIG = [
  'alternatives',
  'ca-certificates',
  'crypto-policies',
  'gai.conf',
  'hosts',
  'ld.so.cache',
  'nsswitch.conf',
  'pki/ca-trust',
  'pki/tls/cert.pem',
  'pki/tls/certs',
  'protocols',
  'resolv.conf',
  'services',
  'ssh/ssh_known_hosts',
  'ssl/ca-bundle.pem',
  'ssl/cert.pem',
  'ssl/certs',
  'ssl/openssl.cnf',
].map((name) => `/etc/${name}`);

export async function findSystemFiles(): Promise<SystemFiles> {
  const paths = [...SYSTEM_DIRS, ...SYSTEM_CONFIG];
  const [sources, targets] = await Promise.all([
    Promise.all(paths.map((path) => realpath(path).catch(() => null))),
    Promise.all(SYSTEM_DIRS.map((path) => readlink(path).catch(() => null))),
  ]);
  const found: SystemFiles = { mounts: [], links: [] };
  for (const [index, path] of paths.entries()) {
    const [source, pointsTo] = [sources[index], targets[index]];
    if (source && pointsTo) found.links.push({ path, pointsTo });
    else if (source) found.mounts.push({ source, target: path });
  }
  return found;
}

/** Those of `paths` that exist now, as they really are. */
export async function resolveHidden(paths: string[]): Promise<HiddenPath[]> {
  const real = await Promise.all(paths.map((path) => realpath(path).catch(() => null)));
  const existing = [...new Set(real)].filter((path) => path !== null);
  return Promise.all(
    existing.map(async (path) => ({ path, isDirectory: (await stat(path)).isDirectory() })),
  );
}

/** Where `mount` would show something hidden. What lies in a covered directory needs no cover. */
export function findExposed(mount: Mount, hidden: HiddenPath[]): HiddenPath[] {
  const shown = hidden.filter(({ path }) => isWithin(mount.source, path));
  return shown
    .filter((one) => !shown.some((other) => other !== one && isWithin(other.path, one.path)))
    .map((one) => ({ ...one, path: join(mount.target, relative(mount.source, one.path)) }));
}
