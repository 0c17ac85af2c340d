import type { Finding } from '#core/hazard';
import type { SourceChanges } from '#core/source-changes';
import type { PlanJson } from '../plan-json.js';
import type { Redactor } from '../redactor.js';

/** Redacted, in the order of `HAZARD_RULES`. `plan` is null for a workflow that saved none. */
export function findHazards(
  _plan: PlanJson | null,
  _source: SourceChanges | null,
  _redactor: Redactor,
): Finding[] {
  return [];
}
