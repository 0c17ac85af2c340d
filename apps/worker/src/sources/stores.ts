import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DownloadSettings } from '#config/engine-settings';
import type { RunSpec } from '#core/run-gateway';
import { DownloadDir } from '#engine/downloads/download-dir';
import { EngineStore } from '#engine/downloads/engine-store';
import { isOutage } from '#engine/downloads/http';
import { ProviderCache } from '#engine/providers/provider-cache';

const PAUSE_MS = 2000;
const PATIENCE_MS = 10 * 60_000;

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
async function unlessStopped<T>(stop: AbortSignal, work: () => Promise<T>): Promise<T> {
  stop.throwIfAborted();
  const done = new AbortController();
  const stopped = once(stop, 'abort', { signal: done.signal }).then((): never => {
    throw new Error('The run was stopped.');
  });
  return Promise.race([work(), stopped]).finally(() => done.abort());
}

/** A claimed apply has spent its plan and approvals, so it waits for a site that is down. */
export async function fetchFor<T>(
  { spec, stop }: { spec: Pick<RunSpec, 'phase'>; stop: AbortSignal },
  work: () => Promise<T>,
): Promise<T> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await unlessStopped(stop, work);
    } catch (error) {
      if (spec.phase !== 'apply' || !isOutage(error) || performance.now() > deadline) throw error;
      await sleep(PAUSE_MS, undefined, { signal: stop });
    }
  }
}
