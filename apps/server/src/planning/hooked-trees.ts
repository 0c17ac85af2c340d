import { Injectable } from '@nestjs/common';
import type { PullProblem } from '#core/gate/blocker';
import type { GeneratedFile } from '#core/generated-files';
import type { SourceTree } from '#core/source-tree';
import { CommitMissingError } from '#git/mirror';
import { overlayTree, touchedBy } from '#git/overlay';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { HookFiles } from '../hooks/hook-files.js';
import { failureOf, stopsPull } from '../hooks/hook-rules.js';
import type { PullView } from '../proposals/pull-reader.js';
import { needsWriter, type HookState } from './pre-hooks.js';

export interface PullTrees {
  /** The head, or its merge, with what the pre hooks wrote. Never ask it for the base. */
  at(sha: string): Promise<SourceTree>;
  filesId: string | null;
  files: GeneratedFile[];
  /** A failure that the server is set to overlook. */
  overlooked: PullProblem | null;
}

const LOST = 'The files that the hooks wrote cannot be read from the artifact store.';

/**
 * Lays generated files over a pull's commits. After the base has moved, the last files stand in
 * until the hooks have run again, so that neither the gate nor a status waits for them.
 */
@Injectable()
export class HookedTrees {
  constructor(
    private readonly files: HookFiles,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async of(view: PullView, state: HookState | undefined): Promise<PullTrees | PullProblem> {
    const { mirror } = view.repository;
    const plain = {
      at: (sha: string) => mirror.tree(sha),
      filesId: null,
      files: [],
      overlooked: null,
    };
    if (!state?.hasHooks.plan) return plain;
    const { latest } = state;
    const pending = { kind: 'hooks-pending', needsWriter: needsWriter(view, state) } as const;
    if (!latest) return pending;
    const failure = failureOf(latest);
    if (stopsPull(state.runs, this.runtime.settings.failOnPreHookError)) return failure;
    const overlooked = latest.status === 'failed' ? failure : null;
    const { filesId } = latest;
    if (filesId === null) return { ...plain, overlooked };

    const files = await this.files.read(view, filesId);
    if (!files) return { kind: 'hook-failed', hook: '', output: LOST };
    if (!state.isCurrent && (await this.wouldHideBase(view, files, latest.baseSha, state.baseSha)))
      return pending;
    const at = async (sha: string) => {
      // Under `branch` checkout the merge is only there to show what the base has changed.
      const isOnlyCompared =
        this.runtime.settings.checkoutStrategy === 'branch' && view.pull.state === 'open';
      const changed = isOnlyCompared ? await mirror.diff(view.pull.headSha, sha) : [];
      const shining = new Set(changed.map(({ path }) => path));
      return overlayTree(
        await mirror.tree(sha),
        sha,
        files.filter(({ path }) => !shining.has(path)),
      );
    };
    return { at, filesId, files, overlooked };
  }

  private async wouldHideBase(
    { repository }: PullView,
    files: GeneratedFile[],
    oldBase: string | null,
    newBase: string,
  ): Promise<boolean> {
    const { mirror, forge, name } = repository;
    if (oldBase === null) return true;
    try {
      await mirror.fetch(await forge.gitRemote(name), [oldBase]);
    } catch (error) {
      if (error instanceof CommitMissingError) return true;
      throw error;
    }
    const isTouched = touchedBy(files);
    return (await mirror.diff(oldBase, newBase)).some(({ path }) => isTouched(path));
  }
}
