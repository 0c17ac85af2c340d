import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '#core/errors';

const STALL_MS = 60_000;
const PAUSES_MS = [200, 1000];
const MAX_REDIRECTS = 5;
const MAX_BYTES = { document: 32 * 1024 ** 2, archive: 2 * 1024 ** 3 };

/** It could not be had. What arrived and proved false is another error. */
export class NotFetchedError extends UserError {
  constructor(
    url: string,
    reason: string,
    readonly isLasting = false,
  ) {
    // A query may be signed.
    super(`${url.split('?', 1).join('')} cannot be fetched (${reason}).`);
  }
}

/** Whether the same download may work later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof NotFetchedError) return !error.isLasting;
  return error instanceof Error && isOutage(error.cause);
}

/** A site that is reached over TLS must not send the worker to a plain address. */
export function followLink(link: string, from: string): string {
  const url = URL.canParse(link, from) ? new URL(link, from) : null;
  if (url && ['https:', new URL(from).protocol].includes(url.protocol)) return url.href;
  throw new NotFetchedError(from, 'it leads to an address that is not https', true);
}

async function request(url: string, signal: AbortSignal, hops = 0): Promise<Response> {
  const response = await fetch(url, { signal, redirect: 'manual' });
  if (response.ok) return response;
  await response.body?.cancel();
  const { status, headers } = response;
  const location = status < 400 && hops < MAX_REDIRECTS ? headers.get('location') : null;
  if (location !== null) return request(followLink(location, url), signal, hops + 1);
  throw new NotFetchedError(url, `HTTP ${status}`, status < 500 && status !== 429);
}

async function* chunksOf(url: string, maxBytes: number): AsyncGenerator<Uint8Array> {
  const ended = new AbortController();
  const timer = setTimeout(() => ended.abort(new Error('no data for a minute')), STALL_MS);
  try {
    let size = 0;
    for await (const chunk of (await request(url, ended.signal)).body ?? []) {
      size += chunk.length;
      if (size > maxBytes) throw new NotFetchedError(url, `over ${maxBytes} bytes`, true);
      timer.refresh();
      yield chunk;
    }
  } catch (error) {
    if (error instanceof NotFetchedError) throw error;
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    throw new NotFetchedError(url, messageOf(cause) || 'no connection');
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
}

async function withRetries<T>(attempt: () => Promise<T>): Promise<T> {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!isOutage(error)) throw error;
      await sleep(pause);
    }
  }
  return attempt();
}

export function fetchDocument(url: string): Promise<Buffer> {
  return withRetries(() => buffer(chunksOf(url, MAX_BYTES.document)));
}

/** Rejects unless `file` ends up with this checksum. */
export async function fetchArchive(url: string, sha256: string, file: string): Promise<void> {
  const found = await withRetries(async () => {
    const hash = createHash('sha256');
    async function* hashed() {
      for await (const chunk of chunksOf(url, MAX_BYTES.archive)) {
        hash.update(chunk);
        yield chunk;
      }
    }
    await writeFile(file, hashed());
    return hash.digest('hex');
  });
  if (found !== sha256) {
    throw new UserError(`${url.split('?', 1).join('')} does not match its signed checksum.`);
  }
}
