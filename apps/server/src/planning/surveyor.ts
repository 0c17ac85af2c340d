import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { resolveRepo } from '#config/resolve';
import { digestOf } from '#core/digest';
import { UserError } from '#core/errors';
import type { PullProblem } from '#core/gate/blocker';
import type { SourceTree } from '#core/source-tree';
import { findDeletions } from '#projects/deletions';
import { refuseDroppedProjects } from '#projects/dropped-projects';
import { ProjectIndex } from '#projects/project-index';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { PullView } from '../proposals/pull-reader.js';
import { Fleet } from '../fleet/fleet.js';
import { digestChanges } from './fingerprint.js';
import { HookedTrees } from './hooked-trees.js';
import { MergeFinder, type MergeSpan, type MergeView } from './merge-finder.js';
import { PreHooks, type HookState } from './pre-hooks.js';
import { ProjectConfig } from './project-config.js';
import { Survey } from './survey.js';

/** With neither, the pull is closed. */
export interface Surveyed extends PullView {
  survey: Survey | null;
  problem: PullProblem | null;
  /** Absent if there are no pre hooks, or nothing that they could run on. */
  hooks?: HookState;
  /** Set for a merged pull that may have something left to apply. The survey is then of its merge. */
  merge?: MergeView;
}

const MOST_CONFLICTS_NAMED = 20;
const FILES_KEPT = 20_000;
const SURVEYS_KEPT = { least: 8, most: 64 };

/** A survey's memory grows with its repository, so more are kept of small ones. */
function weightOf(result: Survey | PullProblem): number {
  const files = result instanceof Survey ? result.found.merged.fileCount : 0;
  const [lightest, heaviest] = [FILES_KEPT / SURVEYS_KEPT.most, FILES_KEPT / SURVEYS_KEPT.least];
  return Math.floor(Math.min(Math.max(files, lightest), heaviest));
}

/** Finds a pull's projects from git objects alone. Nothing is checked out or executed. */
@Injectable()
export class Surveyor {
  // One command leads to several looks at the same two commits in quick succession.
  private readonly recent = new LRUCache<string, Survey | PullProblem>({
    maxSize: FILES_KEPT,
    sizeCalculation: weightOf,
  });

  constructor(
    private readonly preHooks: PreHooks,
    private readonly hookedTrees: HookedTrees,
    private readonly config: ProjectConfig,
    private readonly fleet: Fleet,
    private readonly merges: MergeFinder,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async survey(view: PullView): Promise<Surveyed> {
    const merged = await this.merges.find(view);
    if (merged) return this.surveyMerged(merged);
    if (view.pull.state !== 'open') return { ...view, survey: null, problem: null };
    const refusal = this.refusal(view);
    if (refusal) return { ...view, survey: null, problem: refusal };
    const { forge, name } = view.repository;
    const baseSha = await forge.getBranchHead(name, view.pull.baseBranch);
    const hooks = await this.preHooks.stateOf(view, baseSha);
    const result = await this.surveyOn(view, baseSha, hooks);
    if (result instanceof Survey) return { ...view, survey: result, problem: null, hooks };
    return { ...view, survey: null, problem: result, ...(result.kind !== 'conflict' && { hooks }) };
  }

  ignores({ repoId, pull }: PullView): boolean {
    const { branch } = resolveRepo(this.runtime.settings.repoConfig, repoId);
    return branch !== null && !branch.test(pull.baseBranch);
  }

  private refusal(view: PullView): PullProblem | null {
    if (this.ignores(view)) return { kind: 'ignored-branch' };
    return view.pull.origin === 'fork' && !this.runtime.settings.allowForkPulls
      ? { kind: 'fork' }
      : null;
  }

  private async surveyMerged(view: PullView & { merge: MergeView }): Promise<Surveyed> {
    const { span } = view.merge;
    if (!span) return { ...view, survey: null, problem: { kind: 'merge-lost' } };
    const hooks = await this.preHooks.stateOf(view, span.commitSha);
    const result = await this.surveyOn(view, span.beforeSha, hooks, span);
    return result instanceof Survey
      ? { ...view, survey: result, problem: null, hooks }
      : { ...view, survey: null, problem: result, hooks };
  }

  async surveyOn(
    view: PullView,
    baseSha: string,
    hooks?: HookState,
    span?: MergeSpan,
  ): Promise<Survey | PullProblem> {
    await this.fleet.catchUp();
    const { forge, mirror, name } = view.repository;
    const { headSha, baseBranch } = view.pull;
    const hookRuns = hooks && [view.number, hooks.latest?.id, hooks.runs.length > 0];
    const key = JSON.stringify([view.repoId, headSha, baseBranch, baseSha, hookRuns, span]);
    let result = this.recent.get(key);
    if (!result) {
      await mirror.fetch(await forge.gitRemote(name), [baseSha, headSha]);
      result = await this.examine(view, baseSha, hooks, span).catch(
        (error: unknown): PullProblem => {
          if (!(error instanceof UserError)) throw error;
          // Files that were generated for an earlier base need not fit this one.
          if (hooks?.latest?.filesId && !hooks.isCurrent)
            return { kind: 'hooks-pending', needsWriter: false };
          return { kind: 'bad-config', message: error.message };
        },
      );
      this.recent.set(key, result);
    }
    return result;
  }

  private async examine(
    view: PullView,
    baseSha: string,
    hooks?: HookState,
    span?: MergeSpan,
  ): Promise<Survey | PullProblem> {
    const { mirror } = view.repository;
    const { headSha, baseBranch } = view.pull;
    const { checkoutStrategy, autoplanModules } = this.runtime.settings;
    const repo = resolveRepo(this.runtime.settings.repoConfig, view.repoId);
    const indexOf = async (tree: Promise<SourceTree>) =>
      ProjectIndex.load(await tree, { baseBranch, autoplanModules, repo });

    const merge = span ? { sha: span.commitSha } : await mirror.merge(baseSha, headSha);
    if ('conflicts' in merge)
      return { kind: 'conflict', files: merge.conflicts.slice(0, MOST_CONFLICTS_NAMED) };
    const trees = await this.hookedTrees.of(view, hooks);
    if ('kind' in trees) return trees;
    const plansMerge = span !== undefined || checkoutStrategy === 'merge';
    const commitSha = plansMerge ? merge.sha : headSha;
    const forkSha = plansMerge ? baseSha : await mirror.mergeBase(baseSha, headSha);
    const [merged, diff] = await Promise.all([
      indexOf(trees.at(merge.sha)),
      mirror.diff(forkSha, span?.mergedSha ?? commitSha),
    ]);
    const checkout = plansMerge ? merged : await indexOf(trees.at(headSha));
    // As committed, so that no hook can relax what the base requires.
    const base = await indexOf(mirror.tree(baseSha)).catch((error: unknown) => {
      if (error instanceof UserError) return null;
      throw error;
    });
    const untracked = repo.flags.includeUntracked
      ? checkout.filesBeyond(await mirror.tree(commitSha))
      : [];
    const files = diff.map(({ path }) => path);
    const changed = await checkout.findChanged([...files, ...untracked]);
    merged.refuseMistypedDirs(base, files, changed.length);
    if (base) await refuseDroppedProjects({ base, merged, files, configFile: repo.configFile });
    // Inspecting can refuse a project, which is better said now than met on every later look.
    let hasProjects = false;
    for (const { project } of changed) {
      if ((await checkout.inspect(project)).problem !== 'missing') hasProjects = true;
    }
    // The hook may be what finds the projects, and a pull without any is green.
    if (trees.overlooked && !hasProjects) return trees.overlooked;
    const diffDigest = digestOf(diff);
    return new Survey(
      {
        repoId: view.repoId,
        baseSha,
        commitSha,
        hookFilesId: trees.filesId,
        diffDigest,
        changesDigest: digestChanges(diffDigest, trees.files, repo.configFile),
        isInBase: diff.length === 0,
        changed,
        deleted: base ? await findDeletions(base, merged, diff) : [],
        checkout,
        merged,
        base,
      },
      this.config,
    );
  }
}
