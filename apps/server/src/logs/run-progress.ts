import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Database } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import type { Run } from '../runs/run.entity.js';
import { progressOf, type PlannedResource, type ResourceProgress } from './apply-progress.js';
import { RunLogs } from './run-logs.js';

@Injectable()
export class RunProgress {
  /** A review is large and never changes, and progress is asked for again and again. */
  private readonly resourcesByPlan = new LRUCache<string, PlannedResource[]>({ max: 16 });

  constructor(
    private readonly database: Database,
    private readonly logs: RunLogs,
  ) {}

  async of(run: Run): Promise<ResourceProgress[]> {
    if (run.phase !== 'apply') return [];
    // A refused run shares its plan with the run that applied it.
    const hasApplied = run.status === 'finished' || run.status === 'lost';
    const plan = hasApplied
      ? await this.database.transaction((tx) => tx.findOneBy(Plan, { id: run.planId }))
      : null;
    const { lines } = await this.logs.open(run);
    return progressOf(await this.resourcesOf(run.planId), lines, plan?.apply ?? null);
  }

  private async resourcesOf(id: string): Promise<PlannedResource[]> {
    const cached = this.resourcesByPlan.get(id);
    if (cached) return cached;
    const plan = await this.database.transaction((tx) =>
      tx.findOne(Plan, { where: { id }, select: { id: true, review: true } }),
    );
    const resources = plan?.review?.resources.map(({ address, action }) => ({ address, action }));
    this.resourcesByPlan.set(id, resources);
    return resources ?? [];
  }
}
