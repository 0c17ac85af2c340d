import { HAZARD_RULES, type Finding, type HazardRule } from '#core/hazard';
import type { SourceChanges } from '#core/source-changes';
import { changedResources } from '../changes.js';
import type { PlanJson } from '../plan-json.js';
import type { Redactor } from '../redactor.js';
import type { Rule } from './rule.js';
import { dataLoss } from './rules/data-loss.js';
import { destroy } from './rules/destroy.js';
import { replace } from './rules/replace.js';

const RULES: Partial<Record<HazardRule, Rule>> = {
  'data-loss': dataLoss,
  destroy,
  replace,
};

/** Redacted, in the order of `HAZARD_RULES`. `plan` is null for a workflow that saved none. */
export function findHazards(
  plan: PlanJson | null,
  source: SourceChanges | null,
  redactor: Redactor,
): Finding[] {
  const changes = plan ? changedResources(plan).filter(({ mode }) => mode !== 'data') : [];
  const redact = (text: string | null | undefined) => (text ? redactor.redact(text) : null);
  return HAZARD_RULES.flatMap((rule) =>
    (RULES[rule]?.({ plan, changes, source }) ?? []).map((found) => ({
      rule,
      address: redactor.redact(found.address),
      attribute: redact(found.attribute),
      message: redactor.redact(found.message),
      fix: redactor.redact(found.fix),
      snippet: redact(found.snippet),
    })),
  );
}
