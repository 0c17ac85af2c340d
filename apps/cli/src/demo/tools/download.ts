import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '#core/errors';
import type { Release } from './catalog.js';

const STALL_MS = 60_000;

/** Rejects unless `file` ends up with the checksum that the makers published. */
export async function downloadVerified(release: Release, file: string): Promise<void> {
  const name = basename(release.url);
  const checksums = (await buffer(download(release.checksumsUrl))).toString();
  const expected = checksums
    .split('\n')
    .map((line) => line.trim().split(/\s+\*?/))
    .find(([, listed]) => listed !== undefined && basename(listed) === name)?.[0];
  if (expected === undefined) throw new Error(`${release.checksumsUrl} does not list ${name}`);

  const hash = createHash('sha256');
  async function* hashed() {
    for await (const chunk of download(release.url)) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await writeFile(file, hashed());
  if (hash.digest('hex') !== expected.toLowerCase()) {
    throw new Error(`${release.url} does not match its published checksum`);
  }
}

async function* download(url: string): AsyncGenerator<Uint8Array> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error('no data for a minute')), STALL_MS);
  try {
    const response = await fetch(url, { signal: stalled.signal });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    for await (const chunk of response.body) {
      timer.refresh();
      yield chunk;
    }
  } catch (error) {
    const reason = error instanceof Error ? (error.cause ?? error) : error;
    throw new Error(`${url}: ${messageOf(reason)}`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}
