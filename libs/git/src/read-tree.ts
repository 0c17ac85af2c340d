import { buffer } from 'node:stream/consumers';
import { LRUCache } from 'lru-cache';
import type { SourceTree, TreeEntry } from '#core/source-tree';
import { nulFields } from './nul-fields.js';
import type { Repository } from './repository.js';

const KIND_BY_MODE: Record<string, TreeEntry['kind']> = {
  '100755': 'executable',
  '120000': 'symlink',
  '160000': 'submodule',
};

/** By repository and id. A pull's trees share most files, and several readers want the same ones. */
const recentBlobs = new LRUCache<string, Buffer>({
  maxSize: 4 * 1024 * 1024,
  maxEntrySize: 256 * 1024,
  sizeCalculation: (blob, key) => blob.length + key.length + 200,
});

export async function readTree(repository: Repository, sha: string): Promise<SourceTree> {
  const { stdout } = await repository.run(['ls-tree', '-r', '-z', '--full-tree', sha]);
  const entries = new Map<string, TreeEntry>();
  for (const field of nulFields(stdout)) {
    const tab = field.indexOf('\t');
    const [mode = '', , blobId = ''] = field.slice(0, tab).split(' ');
    entries.set(field.slice(tab + 1), { blobId, kind: KIND_BY_MODE[mode] ?? 'file' });
  }
  return { entries, read: (paths) => readFiles(repository, entries, paths) };
}

async function readFiles(
  repository: Repository,
  entries: ReadonlyMap<string, TreeEntry>,
  paths: readonly string[],
): Promise<Map<string, Buffer>> {
  const files = paths.flatMap((path) => {
    const entry = entries.get(path);
    return entry && entry.kind !== 'submodule' ? [{ path, blobId: entry.blobId }] : [];
  });
  const blobs = await readBlobs(repository, new Set(files.map(({ blobId }) => blobId)));
  return new Map(files.map(({ path, blobId }) => [path, blobs.get(blobId) ?? Buffer.alloc(0)]));
}

async function readBlobs(repository: Repository, ids: Set<string>): Promise<Map<string, Buffer>> {
  const keyOf = (id: string) => `${repository.gitDir}\0${id}`;
  const blobs = new Map<string, Buffer>();
  const unread: string[] = [];
  for (const id of ids) {
    const known = recentBlobs.get(keyOf(id));
    if (known) blobs.set(id, known);
    else unread.push(id);
  }
  if (unread.length === 0) return blobs;

  const input = unread.map((id) => `${id}\n`).join('');
  const output = await buffer(repository.stream(['cat-file', '--batch', '--buffer'], { input }));
  let offset = 0;
  for (const id of unread) {
    const start = output.indexOf('\n', offset) + 1;
    const [, type, size] = output.toString('latin1', offset, start - 1).split(' ');
    if (type !== 'blob') throw new Error(`${repository.gitDir} has lost the blob ${id}.`);
    // A copy, as a part would keep the whole output in memory.
    const blob = Buffer.alloc(Number(size));
    offset = start + output.copy(blob, 0, start) + 1;
    blobs.set(id, blob);
    recentBlobs.set(keyOf(id), blob);
  }
  return blobs;
}
