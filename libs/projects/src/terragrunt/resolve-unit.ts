import { posix } from 'node:path';
import { inlineCode } from '#core/comment/inline-code';
import { isRemoteSource } from '#core/terragrunt-source';
import type { LinkedTree } from '../linked-tree.js';
import { parentOf, ROOT } from '../paths.js';
import type { Expression } from './expression.js';
import { REPO } from './functions.js';
import { Scope, type Evaluation } from './scope.js';
import type { UnitFile } from './unit-file.js';
import { Unknown, type Value } from './values.js';

const MAX_FILES = 200;

/** Every path is from the repository's root. */
export interface Unit {
  /** Files and directories that it reads or looks for. They need not exist. */
  reads: Set<string>;
  includes: Set<string>;
  hasSource: boolean;
  /** Its `terraform.source`, if that is in the repository. */
  modules: string[];
  /** Its `terraform.source` otherwise. Null where the address cannot be worked out. */
  remoteSources: (string | null)[];
  dependencies: Set<string>;
  /** `what` is a phrase in Markdown. The unit may read anything in `within`, which is null for a dependency. */
  doubts: { what: string; within: string | null }[];
}

function inRepo(absolute: string): string | null {
  if (absolute === REPO) return ROOT;
  return absolute.startsWith(`${REPO}/`) ? absolute.slice(REPO.length + 1) : null;
}

/** Follows one `terragrunt.hcl` through all that it includes and reads. */
export class UnitResolver implements Evaluation {
  readonly unitDir: string;
  readonly spent = { steps: 0, depth: 0 };
  private readonly scopes = new Map<string, Scope>();
  private readonly unit: Unit = {
    reads: new Set(),
    includes: new Set(),
    hasSource: false,
    modules: [],
    remoteSources: [],
    dependencies: new Set(),
    doubts: [],
  };

  constructor(
    private readonly tree: LinkedTree,
    private readonly files: ReadonlyMap<string, UnitFile>,
    private readonly path: string,
  ) {
    this.unitDir = posix.resolve(REPO, parentOf(path));
  }

  resolve(): Unit {
    this.open(posix.resolve(REPO, this.path), this.unitDir);
    // The loop also visits what is opened on the way.
    for (const scope of this.scopes.values()) this.follow(scope);
    // The unit's own source comes first, and then the last include's.
    const [own, ...others] = [...this.scopes.values()];
    const included = others.filter(({ path }) => this.unit.includes.has(inRepo(path) ?? ''));
    const giver = [own, ...included.toReversed()].find((scope) => scope?.file.source);
    if (giver?.file.source) this.followSource(giver, giver.file.source);
    return this.unit;
  }

  exists(absolute: string): boolean {
    const path = inRepo(absolute);
    if (path === null) return false;
    const { files } = this.tree;
    const real = this.tree.resolve(path).path;
    // A directory is found to be passed on, as in `config_path`, and not for all that it holds.
    if (real !== null && files.hasDirectory(real)) return true;
    this.read(absolute);
    return real !== null && files.has(real);
  }

  open(absolute: string, dir: string): Scope | null {
    const path = inRepo(absolute);
    if (path === null || !this.exists(absolute)) return null;
    const key = `${absolute}\n${dir}`;
    const known = this.scopes.get(key);
    if (known) return known;
    const file = this.files.get(path);
    if (!file?.readable || this.scopes.size >= MAX_FILES) {
      this.doubt(`the content of ${inlineCode(path)}`, ROOT);
      return null;
    }
    const scope = new Scope(absolute, dir, file, this);
    this.scopes.set(key, scope);
    return scope;
  }

  private follow(scope: Scope): void {
    const { file, dir } = scope;
    const paths = (what: string, expressions: Expression[]) => this.paths(scope, what, expressions);
    for (const path of paths(
      'an `include`',
      file.includes.map((one) => one.path),
    )) {
      this.open(posix.resolve(dir, path), dir);
      if (dir === this.unitDir) this.unit.includes.add(inRepo(posix.resolve(dir, path)) ?? '');
    }
    for (const path of paths('a `read_terragrunt_config`', file.configs)) {
      this.open(posix.resolve(dir, path), parentOf(posix.resolve(dir, path)));
    }
    for (const path of [...paths('a path', file.reads), ...paths('a var file', file.varFiles)]) {
      // Some functions go by the unit's directory, and some by the file's.
      for (const from of [dir, parentOf(scope.path)]) this.read(posix.resolve(from, path));
    }
    for (const word of file.commands.flatMap((one) => scope.alternatives(one))) {
      const path = typeof word === 'string' ? word.replace(/^-[\w-]+=/, '') : '';
      if (/[./]/.test(path)) this.exists(posix.resolve(dir, path));
    }
    for (const { paths: expression, enabled } of file.dependencies) {
      if (enabled && scope.evaluate(enabled) === false) continue;
      for (const value of scope.alternatives(expression)) this.addDependency(scope, value);
    }
  }

  private addDependency(scope: Scope, value: Value): void {
    if (typeof value !== 'string') return this.doubt(placed('a dependency', scope), null);
    const path = inRepo(posix.resolve(scope.dir, value.replace(/[^/]*\.hcl(\.json)?$/, '')));
    const real = path === null ? null : this.tree.resolve(path).path;
    if (real !== null) this.unit.dependencies.add(real);
  }

  private followSource(scope: Scope, source: Expression): void {
    this.unit.hasSource = true;
    for (const value of scope.alternatives(source)) {
      const text = typeof value === 'string' ? value : value instanceof Unknown ? value.prefix : '';
      const isRemote = isRemoteSource(text);
      const isKnown = typeof value === 'string' || text.includes('?');
      if (isRemote || !isKnown) this.unit.remoteSources.push(isKnown ? text : null);
      if (isRemote) continue;
      if (typeof value !== 'string') this.doubt(placed('`terraform.source`', scope), ROOT);
      else this.unit.modules.push(...[inRepo(posix.resolve(this.unitDir, value)) ?? []].flat());
    }
  }

  private paths(scope: Scope, what: string, expressions: Expression[]): string[] {
    return expressions
      .flatMap((expression) => scope.alternatives(expression))
      .flatMap((value) => {
        if (typeof value === 'string') return value;
        const prefix = value instanceof Unknown ? value.prefix : '';
        const known = posix.resolve(scope.dir, prefix.replace(/[^/]*$/, ''));
        this.doubt(placed(what, scope), (prefix.includes('/') ? inRepo(known) : null) ?? ROOT);
        return [];
      });
  }

  private read(absolute: string): void {
    const path = inRepo(absolute);
    if (path === null) return;
    const { path: real, links } = this.tree.resolve(path);
    for (const one of [real ?? path, ...links]) this.unit.reads.add(one);
  }

  private doubt(what: string, within: string | null): void {
    const { doubts } = this.unit;
    if (!doubts.some((one) => one.what === what && one.within === within))
      doubts.push({ what, within });
  }
}

function placed(what: string, { path }: Scope): string {
  return `${what} in ${inlineCode(inRepo(path) ?? path)}`;
}
