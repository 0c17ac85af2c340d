import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { resolveRepo } from '#config/resolve';
import { digestOf } from '#core/digest';
import { UserError } from '#core/errors';
import type { PullProblem } from '#core/gate/blocker';
import { ProjectIndex } from '#projects/project-index';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { PullView } from '../proposals/pull-reader.js';
import { Fleet } from '../fleet/fleet.js';
import { ProjectConfig } from './project-config.js';
import { Survey } from './survey.js';

/** With neither, the pull is closed. */
export interface Surveyed extends PullView {
  survey: Survey | null;
  problem: PullProblem | null;
}

const MOST_CONFLICTS_NAMED = 20;
const SURVEYS_KEPT = 8;

/** Finds a pull's projects from git objects alone. Nothing is checked out or executed. */
@Injectable()
export class Surveyor {
  // One command leads to several looks at the same two commits in quick succession.
  private readonly recent = new LRUCache<string, Survey | PullProblem>({ max: SURVEYS_KEPT });

  constructor(
    private readonly config: ProjectConfig,
    private readonly fleet: Fleet,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async survey(view: PullView): Promise<Surveyed> {
    if (view.pull.state !== 'open') return { ...view, survey: null, problem: null };
    const result = this.refusal(view) ?? (await this.surveyOpen(view));
    return result instanceof Survey
      ? { ...view, survey: result, problem: null }
      : { ...view, survey: null, problem: result };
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

  private async surveyOpen(view: PullView): Promise<Survey | PullProblem> {
    await this.fleet.catchUp();
    const { forge, mirror, name } = view.repository;
    const { headSha, baseBranch } = view.pull;
    const baseSha = await forge.getBranchHead(name, baseBranch);
    const key = JSON.stringify([view.repoId, headSha, baseBranch, baseSha]);
    let result = this.recent.get(key);
    if (!result) {
      await mirror.fetch(await forge.gitRemote(name), [baseSha, headSha]);
      result = await this.examine(view, baseSha).catch((error: unknown): PullProblem => {
        if (error instanceof UserError) return { kind: 'bad-config', message: error.message };
        throw error;
      });
      this.recent.set(key, result);
    }
    return result;
  }

  private async examine(view: PullView, baseSha: string): Promise<Survey | PullProblem> {
    const { mirror } = view.repository;
    const { headSha, baseBranch } = view.pull;
    const { checkoutStrategy, autoplanModules } = this.runtime.settings;
    const repo = resolveRepo(this.runtime.settings.repoConfig, view.repoId);
    const indexAt = async (sha: string) =>
      ProjectIndex.load(await mirror.tree(sha), { baseBranch, autoplanModules, repo });

    const merge = await mirror.merge(baseSha, headSha);
    if ('conflicts' in merge)
      return { kind: 'conflict', files: merge.conflicts.slice(0, MOST_CONFLICTS_NAMED) };
    const merged = await indexAt(merge.sha);
    const plansMerge = checkoutStrategy === 'merge';
    const commitSha = plansMerge ? merge.sha : headSha;
    const checkout = plansMerge ? merged : await indexAt(headSha);
    const diff = await mirror.diff(
      plansMerge ? baseSha : await mirror.mergeBase(baseSha, headSha),
      commitSha,
    );
    const base = await indexAt(baseSha).catch((error: unknown) => {
      if (error instanceof UserError) return null;
      throw error;
    });
    const changed = await checkout.findChanged(diff.map(({ path }) => path));
    merged.refuseMistypedDirs(
      base,
      diff.map(({ path }) => path),
      changed.length,
    );
    // Inspecting can refuse a project, which is better said now than met on every later look.
    for (const { project } of changed) await checkout.inspect(project);
    const diffDigest = digestOf(diff);
    return new Survey(
      {
        repoId: view.repoId,
        baseSha,
        commitSha,
        diffDigest,
        isInBase: diff.length === 0,
        changed,
        checkout,
        merged,
        base,
      },
      this.config,
    );
  }
}
