import type { SourceChanges } from '#core/source-changes';
import type { SourceTree } from '#core/source-tree';
import type { EngineName } from '#core/workflow';
import { engineFilesIn } from '../engine-files.js';
import { LinkedTree } from '../linked-tree.js';
import { parentOf, ROOT } from '../paths.js';
import { findCommittedFiles } from './committed-files.js';
import { compareSources } from './compare-sources.js';
import { readProjectSource } from './project-source.js';

/** A pull's two trees. Asking about a project reads only the files of that project and its modules. */
export class PullSource {
  private constructor(
    private readonly base: LinkedTree,
    private readonly planned: LinkedTree,
    private readonly committed: SourceChanges['committed'],
  ) {}

  static async load(base: SourceTree, planned: SourceTree, changed: string[]): Promise<PullSource> {
    return new PullSource(
      await LinkedTree.load(base),
      await LinkedTree.load(planned),
      await findCommittedFiles(planned, changed),
    );
  }

  async changesOf(dir: string, engine: EngineName): Promise<SourceChanges> {
    const head = await readProjectSource(this.planned, dir, engine);
    // A file that belongs to no project is shown with all of them, or nobody would hear of it.
    const committed = this.committed.filter(({ path }) => {
      const owner = this.ownerOf(path);
      return owner === null || owner === dir || head?.dirs.has(owner);
    });
    if (head === null) return { unprotected: [], newCode: [], versions: [], committed };
    return { ...compareSources(await readProjectSource(this.base, dir, engine), head), committed };
  }

  private ownerOf(path: string): string | null {
    for (let dir = parentOf(path); ; dir = parentOf(dir)) {
      if (engineFilesIn(this.planned, dir).length > 0) return dir;
      if (dir === ROOT) return null;
    }
  }
}
