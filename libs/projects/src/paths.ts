import { posix } from 'node:path';

export const ROOT = '.';

export const parentOf = (path: string): string => posix.dirname(path);

/** Null if the result would leave the repository. */
export function joinInside(dir: string, relative: string): string | null {
  const path = posix.join(dir, relative, '.');
  return path === '..' || path.startsWith('../') ? null : path;
}

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** A set of file paths that lists a directory without looking at the others. */
export class PathSet {
  private readonly paths = new Set<string>();
  private readonly files = new Map<string, string[]>();
  private readonly subdirs = new Map<string, string[]>();
  private readonly dirs = new Set([ROOT]);

  constructor(paths: Iterable<string>) {
    for (const path of paths) this.add(path);
  }

  add(path: string): void {
    if (this.paths.has(path)) return;
    this.paths.add(path);
    append(this.files, parentOf(path), path);
    for (let dir = parentOf(path); !this.dirs.has(dir); dir = parentOf(dir)) {
      this.dirs.add(dir);
      append(this.subdirs, parentOf(dir), dir);
    }
  }

  has(path: string): boolean {
    return this.paths.has(path);
  }

  hasDirectory(dir: string): boolean {
    return this.dirs.has(dir);
  }

  directories(): string[] {
    return [...this.dirs].toSorted();
  }

  /** The file at `path`, or all below it apart from the nested directories that `skip` names. */
  *under(path: string, skip?: (dir: string) => boolean): Generator<string, undefined> {
    if (this.paths.has(path)) yield path;
    const dirs = [path];
    for (const dir of dirs) {
      yield* this.files.get(dir) ?? [];
      for (const subdir of this.subdirs.get(dir) ?? []) if (!skip?.(subdir)) dirs.push(subdir);
    }
  }

  [Symbol.iterator](): Iterator<string> {
    return this.paths.values();
  }
}
