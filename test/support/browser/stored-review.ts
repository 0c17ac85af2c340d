import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { tallyFindings } from '#core/hazard';
import type { PlanReview } from '#core/plan-review';
import type { PlanJson } from '#review/plan-json';
import { Redactor } from '#review/redactor';
import { reviewPlan } from '#review/review-plan';
import { valueProject } from '../e2e/terraform.js';
import type { BrowserRig } from './browser-rig.js';
import { plannedPull } from './pulls.js';

export const reviewOf = (plan: PlanJson) => reviewPlan(plan, '', new Redactor());

/** The page of a plan with this review: for what needs a cloud, or an earlier release, to be made. */
export async function planShowing(rig: BrowserRig, review: PlanReview, dir = 'prod') {
  const { planUrl } = await plannedPull(rig.forge, { [`${dir}/main.tf`]: valueProject('one') });
  const database = new Sqlite(join(rig.planlock.server.dataDir, 'planlock.db'));
  database
    .prepare('UPDATE plans SET review = ?, counts = ?, hazards = ? WHERE id = ?')
    .run(
      JSON.stringify(review),
      JSON.stringify(review.counts),
      review.findings ? JSON.stringify(tallyFindings(review.findings)) : null,
      planUrl.split('/').at(-1),
    );
  database.close();
  return planUrl;
}
