import { mkdir, rm, symlink as makeLink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** By path. Null deletes a file or a whole directory. */
export type Files = Record<
  string,
  string | Buffer | null | { symlink: string } | { executable: string }
>;

export async function writeFiles(dir: string, files: Files): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name);
    await rm(path, { recursive: true, force: true });
    if (content === null) continue;
    await mkdir(dirname(path), { recursive: true });
    if (typeof content === 'string' || Buffer.isBuffer(content)) await writeFile(path, content);
    else if ('symlink' in content) await makeLink(content.symlink, path);
    else await writeFile(path, content.executable, { mode: 0o755 });
  }
}
