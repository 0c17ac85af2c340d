import { setImmediate } from 'node:timers/promises';
import { inlineCode } from '#core/comment/inline-code';
import { isEngineFile, isTerragruntFile } from '../config-file.js';
import type { LinkedTree } from '../linked-tree.js';
import { append, parentOf, ROOT } from '../paths.js';
import { UnitResolver, type Unit } from './resolve-unit.js';
import { readUnitFiles } from './unit-file.js';

const isWithin = (dir: string, path: string) => dir === ROOT || path.startsWith(`${dir}/`);

function* pathAndParents(path: string): Generator<string> {
  for (let current = path; ; current = parentOf(current)) {
    yield current;
    if (current === ROOT) return;
  }
}

/** The Terragrunt units of one commit, by directory. */
export class Units {
  private readonly readers = new Map<string, string[]>();
  private readonly doubtful: [string, Unit][];

  private constructor(
    private readonly tree: LinkedTree,
    private readonly units: Map<string, Unit>,
    private readonly roots: Set<string>,
  ) {
    for (const [dir, unit] of units) for (const path of unit.reads) append(this.readers, path, dir);
    this.doubtful = [...units].filter(([, unit]) => unit.doubts.length > 0);
  }

  /** `paths` are the tree's files, without caches. */
  static async load(tree: LinkedTree, paths: string[]): Promise<Units> {
    const candidates = paths.filter(isTerragruntFile);
    const units = new Map<string, Unit>();
    if (candidates.length === 0) return new Units(tree, units, new Set());
    const configs = paths.filter((path) => /(?<!\.terraform\.lock)\.hcl$/.test(path));
    const files = await readUnitFiles(tree, configs);
    for (const path of candidates) {
      units.set(parentOf(path), new UnitResolver(tree, files, path).resolve());
      await setImmediate();
    }
    const roots = findRoots(units, new Set(paths.filter(isEngineFile).map(parentOf)));
    for (const dir of roots) units.delete(dir);
    return new Units(tree, units, roots);
  }

  has(dir: string): boolean {
    return this.units.has(dir);
  }

  /** Its `terragrunt.hcl` is there for others to include. */
  isRoot(dir: string): boolean {
    return this.roots.has(dir);
  }

  modulesOf(dir: string): readonly string[] {
    return this.units.get(dir)?.modules ?? [];
  }

  remoteSourcesOf(dir: string): (string | null)[] {
    return this.units.get(dir)?.remoteSources ?? [];
  }

  dependenciesOf(dir: string): string[] {
    return [...(this.units.get(dir)?.dependencies ?? [])];
  }

  /** Files and directories, beside those of the unit itself and its modules. */
  inputsOf(dir: string): string[] {
    const unit = this.units.get(dir);
    const scopes = new Set(unit?.doubts.flatMap(({ within }) => within ?? []));
    const guessed = [...scopes].flatMap((within) => [...this.tree.files.under(within)]);
    return [...(unit?.reads ?? []), ...guessed.filter((file) => this.isShared(file))];
  }

  /** The units that a change to `file` affects, each with a clause in Markdown that says how. */
  *usersOf(file: string): Generator<[dir: string, how: string]> {
    for (const path of pathAndParents(file)) {
      for (const dir of this.readers.get(path) ?? []) {
        if (parentOf(file) === dir && isTerragruntFile(file)) continue;
        yield [
          dir,
          this.units.get(dir)?.includes.has(path) ? 'which it includes' : 'which it reads',
        ];
      }
    }
    if (this.doubtful.length === 0 || !this.isShared(file)) return;
    for (const [dir, { doubts }] of this.doubtful) {
      const doubt = doubts.find(({ within }) => within !== null && isWithin(within, file));
      if (doubt) yield [dir, `which it may read: ${doubt.what} cannot be worked out by parsing`];
    }
  }

  /** Lines of Markdown for the pull. */
  warningsOf(dir: string): string[] {
    return (this.units.get(dir)?.doubts ?? []).map(({ what, within }) => {
      const place = within === ROOT ? 'the repository' : inlineCode(within ?? '');
      const result =
        within === null
          ? 'it does not order applies. Use `depends_on` for it'
          : `every file in ${place} that belongs to no other unit counts as an input`;
      return `${inlineCode(dir)}: ${what} cannot be worked out by parsing, so ${result}.`;
    });
  }

  /** A unit at the repository's root would otherwise own everything. */
  private isShared(file: string): boolean {
    if (/\.md$/i.test(file)) return false;
    return ![...pathAndParents(parentOf(file))].some((dir) => dir !== ROOT && this.units.has(dir));
  }
}

/** With no code of its own, a file is a root if others include it, or if it is bare and stands above units. */
function findRoots(units: Map<string, Unit>, dirsWithCode: Set<string>): Set<string> {
  const all = [...units];
  const included = new Set(
    all.flatMap(([, unit]) => [...unit.includes].filter(isTerragruntFile).map(parentOf)),
  );
  const above = new Set(all.flatMap(([dir]) => [...pathAndParents(dir)].slice(1)));
  const roots = all.filter(([dir, unit]) => {
    if (dirsWithCode.has(dir) || unit.includes.size > 0) return false;
    return included.has(dir) || (above.has(dir) && !unit.hasSource);
  });
  return new Set(roots.map(([dir]) => dir));
}
