import { createWriteStream } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip, gzipSync } from 'node:zlib';
import { UserError } from '#core/errors';
import { describeExcess, type RunLimits } from '#core/run-limits';
import { streamPlainFile } from '../workspace/plain-files.js';
import { listCheckout, listTree, type TreeItem } from '../workspace/walk-tree.js';
import type { Workspace } from '../workspace/workspaces.js';
import { encodeRecord, FORMAT_LINE, type Manifest } from './format.js';
import { changesSince, type Snapshot } from './snapshot.js';

/** The manifest comes later than the files: it holds what was learned from them. */
export type FrozenFiles = (manifest: Manifest) => Readable;

/** Copies all that the plan stage did to the checkout, and `TF_DATA_DIR`, out of the run's reach. */
export async function freezeFiles(
  workspace: Workspace,
  before: Snapshot,
  limits: RunLimits,
): Promise<FrozenFiles> {
  const { deleted, changed } = changesSince(before, await listCheckout(workspace.repo));
  const data = await listTree(workspace.data);
  if ([...changed, ...data].reduce((sum, { stats }) => sum + stats.size, 0n) > limits.bundle) {
    throw new UserError(
      `The plan stage ${describeExcess('bundle', limits)}. Remove what the apply does not need in a last step.`,
    );
  }

  async function* records(): AsyncGenerator<Buffer> {
    for (const path of deleted) yield encodeRecord({ kind: 'deleted', tree: 'repo', path });
    for (const item of changed) yield* recordsOf('repo', item);
    for (const item of data) yield* recordsOf('data', item);
    yield encodeRecord({ kind: 'end' });
  }
  const frozen = join(workspace.root, 'frozen');
  await pipeline(records(), createGzip({ level: 1 }), createWriteStream(frozen, { flags: 'wx' }));

  async function* bundle(manifest: Manifest): AsyncGenerator<Buffer> {
    // Two gzip members in a row read as one stream.
    yield gzipSync(Buffer.concat([FORMAT_LINE, encodeRecord(manifest)]));
    yield* await streamPlainFile(frozen);
  }
  return (manifest) => Readable.from(bundle(manifest), { objectMode: false });
}

async function* recordsOf(tree: 'repo' | 'data', item: TreeItem): AsyncGenerator<Buffer> {
  const { path, hostPath, stats } = item;
  const mode = Number(stats.mode) & 0o777;
  if (stats.isDirectory()) {
    yield encodeRecord({ kind: 'directory', tree, path, mode });
  } else if (stats.isSymbolicLink()) {
    yield encodeRecord({ kind: 'symlink', tree, path, target: await readlink(hostPath, 'latin1') });
  } else if (stats.isFile()) {
    const size = Number(stats.size);
    yield encodeRecord({ kind: 'file', tree, path, mode, size, mtimeMs: Number(stats.mtimeMs) });
    yield* await streamPlainFile(hostPath);
  } else {
    // A FIFO or socket has nothing to keep, but may stand where a committed file stood.
    yield encodeRecord({ kind: 'deleted', tree, path });
  }
}
