import { setImmediate } from 'node:timers/promises';
import { BoundedCache } from './bounded-cache.js';
import { type ConfigFile, UNREADABLE } from './config-file.js';
import { readHclFile } from './hcl-file.js';
import { readJsonFile } from './json-file.js';
import type { LinkedTree } from './linked-tree.js';
import { append } from './paths.js';

const FILES_PER_READ = 200;
const cache = new BoundedCache<ConfigFile>(50_000);

interface Wanted {
  path: string;
  /** Differs from `path` if that is a symlink. */
  target: string;
}

async function parse(path: string, content: Buffer): Promise<ConfigFile> {
  const text = content.toString('utf8').replace(/^\uFEFF/, '');
  const file = path.endsWith('.json') ? readJsonFile(text) : await readHclFile(text);
  // V8's substrings keep the whole text alive, which the cache must not.
  return structuredClone(file);
}

/** Describes each file, and parses only contents that it has not seen lately. */
export async function readConfigFiles(
  tree: LinkedTree,
  paths: string[],
): Promise<Map<string, ConfigFile>> {
  const files = new Map<string, ConfigFile>();
  const unseen = new Map<string, Wanted[]>();
  for (const path of paths) {
    files.set(path, UNREADABLE);
    const target = tree.resolve(path).path;
    const entry = target === null ? undefined : tree.source.entries.get(target);
    if (target === null || entry === undefined || entry.kind === 'submodule') continue;
    const key = `${path.endsWith('.json') ? 'json' : 'hcl'}:${entry.blobId}`;
    const cached = cache.get(key);
    if (cached) files.set(path, cached);
    else append(unseen, key, { path, target });
  }

  const queue = [...unseen];
  while (queue.length > 0) {
    const batch = queue.splice(-FILES_PER_READ);
    const contents = await tree.source.read(batch.map(([, [first]]) => first!.target));
    for (const [key, wanted] of batch) {
      const content = contents.get(wanted[0]!.target);
      if (content === undefined) continue;
      const file = await parse(wanted[0]!.path, content);
      cache.set(key, file);
      for (const { path } of wanted) files.set(path, file);
      // Parsing is synchronous, and the server has webhooks to answer.
      await setImmediate();
    }
  }
  return files;
}
