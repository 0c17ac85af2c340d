import { buffer } from 'node:stream/consumers';
import type { SourceTree, TreeEntry } from '#core/source-tree';
import { nulFields } from './nul-fields.js';
import type { Repository } from './repository.js';

const KIND_BY_MODE: Record<string, TreeEntry['kind']> = {
  '100755': 'executable',
  '120000': 'symlink',
  '160000': 'submodule',
};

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
  const contents = new Map<string, Buffer>();
  if (files.length === 0) return contents;

  const input = files.map(({ blobId }) => `${blobId}\n`).join('');
  const output = await buffer(repository.stream(['cat-file', '--batch', '--buffer'], { input }));
  let offset = 0;
  for (const { path, blobId } of files) {
    const start = output.indexOf('\n', offset) + 1;
    const [, type, size] = output.toString('latin1', offset, start - 1).split(' ');
    if (type !== 'blob') throw new Error(`${repository.gitDir} has lost the blob ${blobId}.`);
    const end = start + Number(size);
    contents.set(path, output.subarray(start, end));
    offset = end + 1;
  }
  return contents;
}
