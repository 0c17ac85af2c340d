import { posix } from 'node:path';
import type { SourceTree } from '#core/source-tree';
import { parentOf, PathSet, ROOT } from './paths.js';

/** Linux gives up after as many. */
const MAX_LINKS = 40;
const MAX_TARGET_LENGTH = 4096;

export interface Resolution {
  /** Need not exist. Null if the path leaves the repository or loops. */
  path: string | null;
  /** The symlinks followed on the way. */
  links: string[];
}

/** A source tree whose symlinks can be followed as they would be in a checkout. */
export class LinkedTree {
  readonly files: PathSet;

  private constructor(
    readonly source: SourceTree,
    private readonly targets: Map<string, string>,
  ) {
    this.files = new PathSet(source.entries.keys());
  }

  static async load(source: SourceTree): Promise<LinkedTree> {
    const links = [...source.entries].flatMap(([path, { kind }]) =>
      kind === 'symlink' ? path : [],
    );
    const contents = links.length > 0 ? await source.read(links) : [];
    const targets = new Map<string, string>();
    for (const [path, target] of contents) {
      targets.set(path, target.toString('utf8', 0, MAX_TARGET_LENGTH));
    }
    return new LinkedTree(source, targets);
  }

  get links(): Iterable<string> {
    return this.targets.keys();
  }

  /** A path inside a submodule resolves to the submodule, whose entry stands for all its files. */
  resolve(path: string): Resolution {
    const links: string[] = [];
    const pending = path.split('/').toReversed();
    let current = ROOT;
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (name === '..' && current === ROOT) return { path: null, links };
      current = posix.join(current, name);
      if (this.source.entries.get(current)?.kind === 'submodule') break;
      const target = this.targets.get(current);
      if (target === undefined) continue;
      links.push(current);
      if (target.startsWith('/') || links.length > MAX_LINKS) return { path: null, links };
      pending.push(...target.split('/').toReversed());
      current = parentOf(current);
    }
    return { path: current, links };
  }
}
