import { isUtf8 } from 'node:buffer';
import { readlink } from 'node:fs/promises';
import { posix } from 'node:path';
import { UserError } from '#core/errors';
import { GENERATED_LIMITS, type GeneratedFile } from '#core/generated-files';
import { changesSince, type Snapshot } from '../bundle/snapshot.js';
import { readPlainFile } from '../workspace/plain-files.js';
import { resolveInCheckout, type Checkout } from '../workspace/resolve-in-checkout.js';
import { listTree, type TreeItem } from '../workspace/walk-tree.js';

/** What tools keep for themselves, and every run makes anew. */
const TOOL_DIRECTORY = /(?:^|\/)(?:\.git|\.terraform|\.terragrunt-cache)(?:\/|$)/i;

const textOf = (path: string) => Buffer.from(path, 'latin1').toString();
const isText = (path: string) => isUtf8(Buffer.from(path, 'latin1'));

/** What has changed in the checkout since `before`, and a line for each change that cannot be kept. */
export async function collectGenerated(checkout: Checkout, before: Snapshot) {
  const items = await listTree(checkout.onHost, (path) => TOOL_DIRECTORY.test(path));
  const changes = changesSince(before, items);
  const changed = changes.changed.filter(({ stats }) => !stats.isDirectory());
  const deleted = changes.deleted.filter((path) => !TOOL_DIRECTORY.test(path));
  checkSize(changed, deleted.length);

  const written: GeneratedFile[] = [];
  const leftOut: string[] = [];
  for (const item of changed) {
    const found = isText(item.path) ? await readItem(checkout, item) : 'its name is not UTF-8';
    if (typeof found !== 'string') {
      written.push(found);
      continue;
    }
    leftOut.push(`${textOf(item.path)}: ${found}`);
    if (before.has(item.path)) deleted.push(item.path);
  }
  const deletions = deleted
    .filter(isText)
    .map((path): GeneratedFile => ({ path: textOf(path), kind: 'deleted', base64: '' }));
  return { files: [...deletions, ...written], leftOut };
}

function checkSize(changed: TreeItem[], deletions: number): void {
  const { files, bytes } = GENERATED_LIMITS;
  const size = changed.reduce((sum, { stats }) => sum + Number(stats.size), 0);
  if (changed.length + deletions <= files && size <= bytes) return;
  throw new UserError(
    `The hooks changed more than ${files} files or ${bytes / 1024 ** 2} MiB in the checkout. ` +
      'Remove what the runs do not need, such as node_modules, in a last hook.',
  );
}

async function readItem(checkout: Checkout, item: TreeItem): Promise<GeneratedFile | string> {
  const path = textOf(item.path);
  if (item.stats.isSymbolicLink()) {
    const real = await resolveInCheckout(checkout, path);
    if (real === null) return 'it is a link that leads outside the repository';
    const given = await readlink(item.hostPath);
    // Other runs may have their checkout at another path.
    const target = given.startsWith('/')
      ? posix.relative(posix.dirname(`/${path}`), `/${real}`)
      : given;
    return { path, kind: 'symlink', base64: Buffer.from(target || '.').toString('base64') };
  }
  const content = await readPlainFile(item.hostPath);
  if (content === null) return 'it is neither a file nor a link';
  const kind = item.stats.mode & 0o100n ? 'executable' : 'file';
  return { path, kind, base64: content.toString('base64') };
}
