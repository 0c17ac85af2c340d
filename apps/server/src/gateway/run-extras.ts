import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { messageOf } from '#core/errors';
import type { RunSpec } from '#core/run-gateway';
import type { Phase } from '#core/workflow';
import { readMergeObstacles } from '../proposals/merge-obstacles.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { HookFiles } from '../hooks/hook-files.js';
import { isHookRun } from '../hooks/hook-rules.js';
import { ProjectConfig } from '../planning/project-config.js';
import type { Plan } from '../plans/plan.entity.js';
import { PullReader } from '../proposals/pull-reader.js';
import { Repositories } from '../repositories/repositories.js';
import type { Run } from '../runs/run.entity.js';
import { NO_PULL } from '../runs/side-run.js';

type Extras = Pick<RunSpec, 'generated' | 'standing'>;
type Standing = NonNullable<Extras['standing']>;

/** The runs of one command that start within this time are told the same. */
const STANDING_LIFETIME_MS = 30_000;
const BATCHES_KEPT = 100;

/** The parts of a spec that the store and the forge hold. Read them before the claim spends a plan. */
@Injectable()
export class RunExtras {
  private readonly recent = new LRUCache<string, { standing: Standing; staleAt: number }>({
    max: BATCHES_KEPT,
  });

  constructor(
    private readonly files: HookFiles,
    private readonly config: ProjectConfig,
    private readonly repositories: Repositories,
    private readonly reader: PullReader,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async of(run: Run, plan: Plan): Promise<Extras> {
    const needsStanding =
      !isHookRun(run) && run.number !== NO_PULL && this.hasCustomSteps(plan, run.phase);
    return {
      ...(plan.hookFilesId && { generated: await this.files.read(plan, plan.hookFilesId) }),
      ...(needsStanding && { standing: await this.standingOf(plan, run.batchId) }),
    };
  }

  private hasCustomSteps(plan: Plan, phase: Phase): boolean {
    const { workflow } = this.config.settingsOf(plan.repoId, plan);
    return workflow[phase].some((step) => 'command' in step);
  }

  /** For scripts only: the gate reads its own facts. What cannot be read is false, as in Atlantis. */
  private async standingOf({ repoId, number }: Plan, batchId: string): Promise<Standing> {
    const known = this.recent.get(batchId);
    if (known && this.runtime.now() < known.staleAt) return known.standing;
    const staleAt = this.runtime.now() + STANDING_LIFETIME_MS;
    const found = { approved: false, mergeable: false };
    const repository = this.repositories.find(repoId);
    if (!repository) return found;
    try {
      const view = await this.reader.read(repository, number);
      found.approved = view.reviews.some(
        ({ verdict, standing, byWriter }) =>
          verdict === 'approved' && standing === 'stands' && byWriter,
      );
      found.mergeable = (await readMergeObstacles(view, this.runtime.settings)).length === 0;
      this.recent.set(batchId, { standing: found, staleAt });
    } catch (error) {
      const why = messageOf(error);
      this.runtime.logger.warn(
        { repo: repoId, pull: number },
        `Cannot tell steps how the pull stands: ${why}`,
      );
    }
    return found;
  }
}
