import { lstat, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '#core/errors';
import { parentsOf } from '#core/generated-files';
import type { RunSpec } from '#core/run-gateway';
import { isLinkFree } from '../workspace/plain-files.js';

/** Does to a fresh checkout what the pre hooks did to theirs. It never goes through a link. */
export async function writeGenerated(repo: string, { generated }: Pick<RunSpec, 'generated'>) {
  if (generated === null) {
    throw new UserError('The files that the pre-workflow hooks wrote cannot be read. Plan again.');
  }
  for (const { path, kind, base64 } of generated ?? []) {
    const onHost = join(repo, path);
    if (kind !== 'deleted') await makeParents(repo, path);
    if (await isLinkFree(dirname(onHost))) await remove(onHost);
    const content = Buffer.from(base64, 'base64');
    if (kind === 'symlink') await symlink(content, onHost);
    else if (kind !== 'deleted') {
      await writeFile(onHost, content, { flag: 'wx', mode: kind === 'file' ? 0o644 : 0o755 });
    }
  }
}

async function makeParents(repo: string, path: string): Promise<void> {
  for (const parent of parentsOf(path).map((one) => join(repo, one))) {
    if ((await lstat(parent).catch(() => null))?.isDirectory()) continue;
    await remove(parent);
    await mkdir(parent);
  }
}

async function remove(path: string): Promise<void> {
  if (await lstat(path).catch(() => null)) await rm(path, { recursive: true });
}
