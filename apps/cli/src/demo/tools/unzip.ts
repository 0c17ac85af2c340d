import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import yauzl from 'yauzl';

/** Unpacks the files at the top of the archive, which is where a release keeps its program. */
export async function unzipPrograms(archive: string, dir: string): Promise<void> {
  const zip = await yauzl.openPromise(archive);
  for await (const entry of zip.eachEntry()) {
    if (entry.fileName.includes('/')) continue;
    await pipeline(
      await zip.openReadStreamPromise(entry),
      createWriteStream(join(dir, entry.fileName), { mode: 0o755 }),
    );
  }
}
