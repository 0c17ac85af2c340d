import { HAZARD_RULES, type Finding, type HazardRule } from '#core/hazard';
import type { SourceChanges } from '#core/source-changes';
import { changedResources } from '../changes.js';
import type { PlanJson } from '../plan-json.js';
import type { Redactor } from '../redactor.js';
import { configurationOf } from './configuration.js';
import { findRenames } from './renames.js';
import type { Facts, Rule } from './rule.js';
import { dataLoss } from './rules/data-loss.js';
import { destroy } from './rules/destroy.js';
import { guardRemoved } from './rules/guard-removed.js';
import { indexShift } from './rules/index-shift.js';
import { nameCollision } from './rules/name-collision.js';
import { openToWorld } from './rules/open-to-world.js';
import { rename } from './rules/rename.js';
import { replace } from './rules/replace.js';
import { revertsDrift } from './rules/reverts-drift.js';
import { runsCode } from './rules/runs-code.js';
import { supplyChain } from './rules/supply-chain.js';
import { unmanaged } from './rules/unmanaged.js';
import { widerAccess } from './rules/wider-access.js';

const RULES: Record<HazardRule, Rule> = {
  'data-loss': dataLoss,
  destroy,
  replace,
  rename,
  'index-shift': indexShift,
  'name-collision': nameCollision,
  'guard-removed': guardRemoved,
  'open-to-world': openToWorld,
  'wider-access': widerAccess,
  'reverts-drift': revertsDrift,
  'runs-code': runsCode,
  unmanaged,
  'supply-chain': supplyChain,
};

/** Redacted, in the order of `HAZARD_RULES`. `plan` is null for a workflow that saved none. */
export function findHazards(
  plan: PlanJson | null,
  source: SourceChanges | null,
  redactor: Redactor,
): Finding[] {
  const facts = factsOf(plan, source);
  const redact = (text: string | null | undefined) => (text ? redactor.redact(text) : null);
  return HAZARD_RULES.flatMap((rule) =>
    RULES[rule](facts).map((found) => ({
      rule,
      address: redactor.redact(found.address),
      attribute: redact(found.attribute),
      message: redactor.redact(found.message),
      fix: redactor.redact(found.fix),
      snippet: redact(found.snippet),
    })),
  );
}

function factsOf(plan: PlanJson | null, source: SourceChanges | null): Facts {
  const changes = plan ? changedResources(plan).filter(({ mode }) => mode !== 'data') : [];
  const configuration = configurationOf(plan);
  const drift = (plan?.resource_drift ?? []).filter(({ deposed }) => deposed === undefined);
  const invoked = [...new Set(plan?.action_invocations.map(({ address }) => address))];
  return {
    changes,
    drift,
    invoked,
    configuration,
    renames: findRenames(changes, configuration),
    source,
  };
}
