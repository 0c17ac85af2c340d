import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { SourceChanges } from '#core/source-changes';
import type { Mirror } from '#git/mirror';
import { PullSource } from '#projects/source/pull-source';
import type { Plan } from '../plans/plan.entity.js';
import { Repositories } from '../repositories/repositories.js';

const PULLS_KEPT = 8;

/** Finds in git objects what a plan's JSON cannot show. Nothing is checked out or executed. */
@Injectable()
export class SourceReview {
  // The projects of one pull are claimed in quick succession, or all at once.
  private readonly recent = new LRUCache<string, Promise<PullSource>>({ max: PULLS_KEPT });

  constructor(private readonly repositories: Repositories) {}

  /** Its commits must be in the mirror. Null if its base is not known, or its repository not allowed. */
  async of(
    plan: Pick<Plan, 'repoId' | 'baseSha' | 'commitSha' | 'dir' | 'engine'>,
  ): Promise<SourceChanges | null> {
    const { repoId, baseSha, commitSha } = plan;
    const mirror = this.repositories.find(repoId)?.mirror;
    if (baseSha === null || !mirror) return null;
    const key = JSON.stringify([repoId, baseSha, commitSha]);
    const loading = this.recent.get(key) ?? loadPull(mirror, baseSha, commitSha);
    this.recent.set(key, loading);
    const pull = await loading.catch((error: unknown) => {
      this.recent.delete(key);
      throw error;
    });
    return pull.changesOf(plan.dir, plan.engine?.name ?? 'opentofu');
  }
}

async function loadPull(mirror: Mirror, baseSha: string, commitSha: string): Promise<PullSource> {
  // For a planned merge this is the base itself; for a head alone, where its branch began.
  const start = await mirror.mergeBase(baseSha, commitSha);
  const changed = (await mirror.diff(start, commitSha)).map(({ path }) => path);
  return PullSource.load(await mirror.tree(start), await mirror.tree(commitSha), changed);
}
