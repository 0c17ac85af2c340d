import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { rateFindings, type Hazard } from '#core/hazard';
import type { PlanReview } from '#core/plan-review';
import type { Principal } from '../auth/principal.js';
import { Database } from '../database/database.js';
import { ProjectConfig } from '../planning/project-config.js';
import { Plan } from '../plans/plan.entity.js';
import { Visibility } from '../repositories/visibility.js';
import { inReadingOrder } from './plan-changes.js';

const REVIEWS_KEPT = 4;

@Injectable()
export class PlanReader {
  // A review never changes, can be megabytes, and is asked for several times by one page.
  private readonly reviews = new LRUCache<string, PlanReview>({ max: REVIEWS_KEPT });

  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly config: ProjectConfig,
  ) {}

  async require(caller: Principal, id: string): Promise<Plan> {
    return this.visibility.requireBy(caller, Plan, { id });
  }

  /** With its resources in reading order. A failed plan's text is its error. */
  async reviewOf({ id }: Plan): Promise<Omit<PlanReview, 'counts'>> {
    const known = this.reviews.get(id);
    if (known) return known;
    const { review, failure } = await this.database.read((tx) =>
      tx.findOneOrFail(Plan, { where: { id }, select: { id: true, review: true, failure: true } }),
    );
    if (!review) return { resources: [], outputs: [], text: failure ?? '' };
    const ordered = { ...review, resources: inReadingOrder(review.resources) };
    this.reviews.set(id, ordered);
    return ordered;
  }

  /** Null if nothing looked for them: the plan is unfinished, failed, or from an earlier release. */
  async hazardsOf(plan: Plan): Promise<Hazard[] | null> {
    const { findings } = await this.reviewOf(plan);
    return findings
      ? rateFindings(findings, this.config.settingsOf(plan.repoId, plan).hazards)
      : null;
  }
}
