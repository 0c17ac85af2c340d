import { createHash } from 'node:crypto';
import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { isVersion } from '#config/version-constraint';
import { UserError } from '#core/errors';
import { PLATFORM, type DownloadDir } from '../downloads/download-dir.js';
import { fetchArchive } from '../downloads/http.js';
import { fetchSignedChecksum } from '../downloads/signed-checksums.js';
import { unzip } from '../downloads/unzip.js';
import { Registry } from './registry.js';

const ROOT = join('providers', PLATFORM);
const RECORD_FILE = 'hashes.json';
const ADDRESS = /^([a-z\d][a-z\d.:-]*)\/([a-z\d][a-z\d-]{0,99}\/[a-z\d][a-z\d-]{0,99})$/;
const LISTINGS_KEPT_MS = 60_000;

const record = z.object({ version: z.literal(1), h1: z.string(), zh: z.string() });

/** As a lock file writes them: of the unpacked files, and of the archive. */
export type ProviderHashes = Pick<z.infer<typeof record>, 'h1' | 'zh'>;

/** Go's `dirhash`, which the engines use for unpacked providers. */
function hashOfFiles(digests: Map<string, string>): string {
  const names = [...digests.keys()].toSorted((a, b) => Buffer.from(a).compare(Buffer.from(b)));
  const summary = names.map((name) => `${digests.get(name)}  ${name}\n`).join('');
  return `h1:${createHash('sha256').update(summary).digest('base64')}`;
}

/** An unpacked filesystem mirror that only workers write. Addresses are `host/namespace/type`. */
export class ProviderCache {
  private readonly registries: Map<string, Registry>;
  private readonly listings = new LRUCache<string, string[]>({
    max: 1000,
    ttl: LISTINGS_KEPT_MS,
    fetchMethod: (address) => {
      const { registry, name } = this.locate(address);
      return registry.versions(name);
    },
  });

  private constructor(
    private readonly dir: DownloadDir,
    /** What runs are shown. */
    readonly mirror: string,
    urls: Map<string, string>,
  ) {
    this.registries = new Map(Array.from(urls, ([host, url]) => [host, new Registry(url)]));
  }

  static async open(dir: DownloadDir, registries: Map<string, string>): Promise<ProviderCache> {
    await mkdir(dir.pathOf(ROOT), { recursive: true });
    return new ProviderCache(dir, await realpath(dir.pathOf(ROOT)), registries);
  }

  /** A repository chooses the address, and the operator the hosts that a worker will call. */
  serves(address: string): boolean {
    return this.registries.has(ADDRESS.exec(address)?.[1] ?? '');
  }

  versions(address: string): Promise<string[]> {
    return this.listings.forceFetch(address);
  }

  /** Asks nothing of the registry once the provider is here. */
  async ensure(address: string, version: string): Promise<ProviderHashes> {
    const { registry, name } = this.locate(address);
    if (!isVersion(version)) throw new UserError('That is not a version.');
    const path = await this.dir.ensure(join(ROOT, address, version), async (dir, archive) => {
      const found = await registry.findPackage(name, version);
      const checksum = await fetchSignedChecksum(found.checksums, found.fileName);
      await fetchArchive(found.url, checksum, archive);
      const h1 = hashOfFiles(await unzip(archive, join(dir, PLATFORM)));
      const hashes = JSON.stringify({ version: 1, h1, zh: `zh:${checksum}` });
      await writeFile(join(dir, RECORD_FILE), hashes, { mode: 0o444 });
    });
    return record.parse(JSON.parse(await readFile(join(path, RECORD_FILE), 'utf8')));
  }

  private locate(address: string): { registry: Registry; name: string } {
    const [, host = '', name = ''] = ADDRESS.exec(address) ?? [];
    const registry = this.registries.get(host);
    if (!registry)
      throw new UserError("Its host is not among this worker's --provider-registries.");
    return { registry, name };
  }
}
