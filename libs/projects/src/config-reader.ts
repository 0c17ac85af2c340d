import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { LinkedTree } from './linked-tree.js';
import { append } from './paths.js';

const FILES_PER_READ = 200;
const FILES_KEPT = 50_000;

interface Wanted {
  path: string;
  /** Differs from `path` if that is a symlink. */
  target: string;
}

interface Parsers<File> {
  hcl: (text: string) => Promise<File>;
  json: (text: string) => File;
  /** For a path that leads to no file. */
  missing: File;
}

/** A function that describes each file, and parses only contents that it has not seen lately. */
export function configReader<File extends object>({ hcl, json, missing }: Parsers<File>) {
  const cache = new LRUCache<string, File>({ max: FILES_KEPT });
  const parse = async (path: string, content: Buffer): Promise<File> => {
    const text = content.toString('utf8').replace(/^\uFEFF/, '');
    // V8's substrings keep the whole text alive, which the cache must not.
    return structuredClone(path.endsWith('.json') ? json(text) : await hcl(text));
  };

  return async (tree: LinkedTree, paths: string[]): Promise<Map<string, File>> => {
    const files = new Map<string, File>();
    const unseen = new Map<string, Wanted[]>();
    for (const path of paths) {
      files.set(path, missing);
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
  };
}
