import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { releaseIndexUrl } from '#core/engine-releases';
import { messageOf } from '#core/errors';
import type { EngineName } from '#core/workflow';

const TIMEOUT_MS = 15_000;
const KEEP_MS = { versions: 10 * 60_000, fault: 10_000 };

export type Listing = { versions: string[] } | { fault: string };

/** OpenTofu's has a list, and Terraform's a map. */
const indexSchema = z.object({
  versions: z.union([
    z.array(z.object({ id: z.string() })).transform((all) => all.map(({ id }) => id)),
    z.record(z.string(), z.unknown()).transform((all) => Object.keys(all)),
  ]),
});

async function fetchListing(url: string): Promise<Listing> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const body = await response.text();
    if (!response.ok) return { fault: `${url} answered ${response.status}` };
    const { data } = indexSchema.safeParse(JSON.parse(body));
    return data ?? { fault: `${url} is not a list of releases` };
  } catch (error) {
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    return { fault: `${url}: ${error instanceof SyntaxError ? 'not JSON' : messageOf(cause)}` };
  }
}

/** The versions on the release sites. It needs no signature: a worker verifies what it fetches. */
export class ReleaseIndex {
  private readonly listings = new LRUCache<string, Listing>({
    max: 2,
    ttl: KEEP_MS.versions,
    noDeleteOnStaleGet: true,
    fetchMethod: async (url, known, { options }) => {
      const listing = await fetchListing(url);
      if ('versions' in listing) return listing;
      options.ttl = KEEP_MS.fault;
      return known && 'versions' in known ? known : listing;
    },
  });

  list(name: EngineName, site: string): Promise<Listing> {
    return this.listings.forceFetch(releaseIndexUrl(name, site));
  }
}
