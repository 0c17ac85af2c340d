import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This file runs from dist/apps/cli/src/demo.
const ROOT = fileURLToPath(new URL('../../../../../', import.meta.url));
const EXAMPLE = join(ROOT, 'examples', 'demo');

export const PLANLOCK_BIN = join(ROOT, 'bin', 'planlock.js');
export const REPO_CONFIG = join(EXAMPLE, 'repos.yaml');

/** The text of each file in a directory of examples/demo, by its path from there. */
export async function readExample(name: string): Promise<Record<string, string>> {
  const dir = join(EXAMPLE, name);
  const files: Record<string, string> = {};
  for (const path of await readdir(dir, { recursive: true })) {
    // Running an engine there by hand leaves a `.terraform` full of binaries.
    const isHidden = /(^|\/)\./.test(path);
    if (isHidden || !(await stat(join(dir, path))).isFile()) continue;
    files[path] = await readFile(join(dir, path), 'utf8');
  }
  return files;
}
