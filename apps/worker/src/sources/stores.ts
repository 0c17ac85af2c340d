import { once } from 'node:events';
import type { DownloadSettings } from '#config/engine-settings';
import { DownloadDir } from '#engine/downloads/download-dir';
import { EngineStore } from '#engine/downloads/engine-store';
import { ProviderCache } from '#engine/providers/provider-cache';

/** What this host has downloaded, and can. Null where it downloads nothing. */
export interface Stores {
  engines: EngineStore | null;
  providers: ProviderCache | null;
}

export async function openStores(
  settings: DownloadSettings | undefined,
  providerMirror: string | null,
): Promise<Stores> {
  if (!settings) return { engines: null, providers: null };
  const dir = await DownloadDir.open(settings.dir);
  const registries = providerMirror === null ? settings.registries : null;
  return {
    engines: new EngineStore(dir, settings),
    providers: registries && (await ProviderCache.open(dir, registries)),
  };
}

/** A download goes on when one run stops waiting for it, since others may share it. */
export async function unlessStopped<T>(stop: AbortSignal, work: () => Promise<T>): Promise<T> {
  stop.throwIfAborted();
  const done = new AbortController();
  const stopped = once(stop, 'abort', { signal: done.signal }).then((): never => {
    throw new Error('The run was stopped.');
  });
  return Promise.race([work(), stopped]).finally(() => done.abort());
}
