import { readlink, writeFile } from 'node:fs/promises';
import { basename, relative } from 'node:path';
import pLimit from 'p-limit';
import { newestSatisfying } from '#config/version-constraint';
import { messageOf, UserError } from '#core/errors';
import { NotFetchedError } from '#engine/downloads/http';
import {
  acceptsPackage,
  LOCK_FILE,
  readLockFile,
  withOwnHashes,
} from '#engine/providers/lock-file';
import type { ProviderCache, ProviderHashes } from '#engine/providers/provider-cache';
import type { WantedProvider } from '#engine/providers/wanted-providers';
import { isListed } from '#sandbox/egress/address-rules';
import { isWithin } from '#sandbox/paths';
import { writeCliConfig } from '../run/equip.js';
import type { Run } from '../run/run.js';
import { readPlainFile } from '../workspace/plain-files.js';
import { listCheckout, listTree } from '../workspace/walk-tree.js';
import { fetchFor } from './stores.js';

const AT_ONCE = 4;
const MOST_PROVIDERS = 100;

export type CachedProvider = WantedProvider & ProviderHashes;

/** Whether the run's network rule keeps it from the provider's registry, so that asking would fail. */
export function isCutOff({ spec }: Run, address: string): boolean {
  const { hostname: host, port } = new URL(`https://${address}`);
  return !!spec.network && !isListed(spec.network.allow, { host, port: Number(port || 443) });
}

export async function lockedProviders(run: Run) {
  const path = await run.locate(LOCK_FILE);
  const text = path === null ? null : await readPlainFile(path);
  return readLockFile(text?.toString() ?? '');
}

/** Null if it is left to `init`, which may have a token or a proxy that the worker lacks. */
async function fetchProvider(run: Run, cache: ProviderCache, wanted: WantedProvider) {
  const { address, constraint, locked } = wanted;
  try {
    const version = locked?.version ?? newestSatisfying(await cache.versions(address), constraint);
    if (version === null) return null;
    const hashes = await cache.ensure(address, version);
    if (!locked || acceptsPackage(locked, hashes)) return { ...wanted, ...hashes };
    throw new UserError(
      `The registry's ${version} matches no checksum in ${LOCK_FILE}. If the file was made for ` +
        'another platform alone, add this one with "providers lock -platform=...".',
    );
  } catch (error) {
    if (!(error instanceof NotFetchedError)) {
      throw new UserError(`The provider ${address} was not installed. ${messageOf(error)}`);
    }
    run.record('provider cache', `${address} is left to init: ${error.message}`);
    return null;
  }
}

export async function fetchProviders(
  run: Run,
  cache: ProviderCache,
  wanted: WantedProvider[],
): Promise<CachedProvider[]> {
  const served = wanted.filter(({ address }) => cache.serves(address)).slice(0, MOST_PROVIDERS);
  const fetched = await fetchFor(run, () =>
    pLimit(AT_ONCE).map(served, (one) => fetchProvider(run, cache, one)),
  );
  return fetched.filter((one) => one !== null);
}

/** A script, or Terragrunt, may run `init` in any directory, so `everywhere` reaches those too. */
export async function addOwnHashes(run: Run, packages: ProviderHashes[], everywhere: boolean) {
  const others = everywhere ? await listCheckout(run.workspace.repo) : [];
  const paths = [
    await run.locate(LOCK_FILE),
    ...others.filter(({ path }) => basename(path) === LOCK_FILE).map((one) => one.hostPath),
  ];
  for (const path of paths.filter((one) => one !== null)) {
    const text = (await readPlainFile(path))?.toString() ?? '';
    const completed = withOwnHashes(text, packages);
    if (completed !== text) await writeFile(path, completed);
  }
}

/** The cache entries that a restored plan links to, each as `host/namespace/type/version`. */
async function linkedEntries({ workspace }: Run, mirror: string): Promise<Set<string>> {
  const items = [...(await listTree(workspace.data)), ...(await listCheckout(workspace.repo))];
  const links = items.filter(({ stats }) => stats.isSymbolicLink());
  const targets = await Promise.all(links.map(({ hostPath }) => readlink(hostPath)));
  const entries = targets
    .filter((target) => isWithin(mirror, target))
    .map((target) => relative(mirror, target).split('/'));
  return new Set(
    entries.flatMap((parts) => (parts.length === 5 ? parts.slice(0, 4).join('/') : [])),
  );
}

/** A plan holds only links to cached providers, so another worker fetches the same packages. */
export async function restoreProviders(run: Run): Promise<void> {
  const cache = run.host.stores.providers;
  const mirror = run.view.providerMirror;
  if (!cache || mirror === null) return;
  const locked = await lockedProviders(run);
  const all: string[] = [];
  for (const entry of await linkedEntries(run, mirror)) {
    const version = basename(entry);
    const address = entry.slice(0, -version.length - 1);
    const refuse = (why: string) =>
      new UserError(`The plan needs the provider ${address} ${version}. ${why} Then plan again.`);
    const hashes = await fetchFor(run, () => cache.ensure(address, version)).catch(
      (error: unknown) => Promise.reject(refuse(`${messageOf(error)} Mend that on this worker.`)),
    );
    const planned = locked.get(address);
    if (planned?.version === version && !acceptsPackage(planned, hashes)) {
      throw refuse('This worker has another package of that name. Find out which one is true.');
    }
    all.push(address);
  }
  await writeCliConfig(run, { all, exclusive: all.filter((address) => isCutOff(run, address)) });
}
