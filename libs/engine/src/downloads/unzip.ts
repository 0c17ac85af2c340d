import { createHash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import yauzl from 'yauzl';
import { UserError } from '#core/errors';

const MAX_BYTES = 4 * 1024 ** 3;
const MAX_ENTRIES = 10_000;
export const READ_AND_RUN = 0o555;

/**
 * Makes only plain, read-only files, and returns the SHA-256 of each by its name. yauzl refuses
 * names that lead outside, and entries that are larger than they say.
 */
export async function unzip(archive: string, dir: string): Promise<Map<string, string>> {
  const digests = new Map<string, string>();
  const zip = await yauzl.openPromise(archive);
  let size = 0;
  for await (const entry of zip.eachEntry()) {
    size += entry.uncompressedSize;
    if (size > MAX_BYTES || zip.entryCount > MAX_ENTRIES) {
      throw new UserError('The archive unpacks to more than 4 GiB or 10,000 files.');
    }
    if (entry.fileName.endsWith('/')) continue;
    const path = join(dir, entry.fileName);
    await mkdir(dirname(path), { recursive: true });
    const hash = createHash('sha256');
    const content = await zip.openReadStreamPromise(entry);
    async function* hashed() {
      for await (const chunk of content) {
        hash.update(chunk);
        yield chunk;
      }
    }
    await writeFile(path, hashed(), { flag: 'wx', mode: READ_AND_RUN });
    digests.set(posix.normalize(entry.fileName), hash.digest('hex'));
  }
  return digests;
}
