import type { DeclaredProject } from '#config/repo-file';
import type { LinkedTree } from './linked-tree.js';
import type { ModuleGraph } from './module-graph.js';
import { parentOf, ROOT } from './paths.js';

/** Which project or module each file belongs to: the nearest one above it. */
export class Layout {
  private readonly declaredDirs: Set<string>;

  constructor(
    readonly tree: LinkedTree,
    readonly modules: ModuleGraph,
    declared: readonly DeclaredProject[],
  ) {
    this.declaredDirs = new Set(declared.map((project) => project.dir));
  }

  isDeclared(dir: string): boolean {
    return this.declaredDirs.has(dir);
  }

  filesOf(dir: string): Iterable<string> {
    return this.tree.files.under(dir, (nested) => this.ownsFiles(nested));
  }

  /** The file need not exist: a deleted module still owns its files while something calls it. */
  ownerOf(file: string): string {
    let dir = parentOf(file);
    while (dir !== ROOT && !this.ownsFiles(dir)) dir = parentOf(dir);
    return dir;
  }

  private ownsFiles(dir: string): boolean {
    return (
      this.isDeclared(dir) ||
      this.modules.hasConfiguration(dir) ||
      this.modules.callersOf(dir).length > 0
    );
  }
}
