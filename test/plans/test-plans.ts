import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePlanJson, type PlanJson } from '#review/plan-json';

/** Such as `renames.tofu`. */
export const TEST_PLANS = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.json'))
  .map((file) => file.replace(/\.json$/, ''));

function testPlanPath(name: string): string {
  return join(import.meta.dirname, `${name}.json`);
}

export function readTestPlan(name: string): PlanJson {
  return parsePlanJson(readFileSync(testPlanPath(name), 'utf8'))!;
}
