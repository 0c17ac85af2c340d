import { Injectable } from '@nestjs/common';
import type { PlanReview } from '#core/plan-review';
import type { Principal } from '../auth/principal.js';
import { Database } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { Visibility } from '../repositories/visibility.js';
import { inReadingOrder } from './plan-changes.js';

const REVIEWS_KEPT = 4;

@Injectable()
export class PlanReader {
  // A review never changes, can be megabytes, and is asked for several times by one page.
  private readonly reviews = new Map<string, PlanReview>();

  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
  ) {}

  async require(caller: Principal, id: string): Promise<Plan> {
    return this.visibility.require(
      caller,
      await this.database.transaction((tx) => tx.findOneBy(Plan, { id })),
    );
  }

  /** With its resources in reading order. A failed plan's text is its error. */
  async reviewOf({ id }: Plan): Promise<Omit<PlanReview, 'counts'>> {
    const known = this.reviews.get(id);
    if (known) return known;
    const { review, failure } = await this.database.transaction((tx) =>
      tx.findOneOrFail(Plan, { where: { id }, select: { id: true, review: true, failure: true } }),
    );
    if (!review) return { resources: [], outputs: [], text: failure ?? '' };
    const ordered = { ...review, resources: inReadingOrder(review.resources) };
    const [oldest] = this.reviews.set(id, ordered).keys();
    if (oldest && this.reviews.size > REVIEWS_KEPT) this.reviews.delete(oldest);
    return ordered;
  }
}
