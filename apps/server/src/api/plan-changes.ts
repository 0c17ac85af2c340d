import { changeAction } from '#api/common';
import { canonicalJson } from '#core/digest';
import { HAZARD_RULES, type Hazard } from '#core/hazard';
import type { ChangeAction, ResourceChange } from '#core/plan-review';

const compare = (a: string, b: string) => (a < b ? -1 : Number(a > b));

export const gravityRank = (action: ChangeAction) => changeAction.options.indexOf(action);

/** Destroys first, then by module; within one, as the engine lists them. */
export function inReadingOrder(resources: ResourceChange[]): ResourceChange[] {
  return resources.toSorted(
    (a, b) => gravityRank(a.action) - gravityRank(b.action) || compare(a.module, b.module),
  );
}

/** One change stands for all that touch only `tags_all`, after the other updates. */
export function foldDefaultTags(
  ordered: ResourceChange[],
): (ResourceChange & { standsFor?: number })[] {
  const [first, ...alike] = ordered.filter(({ onlyDefaultTags }) => onlyDefaultTags);
  if (!first || alike.length === 0) return ordered;
  const others = ordered.filter(({ onlyDefaultTags }) => !onlyDefaultTags);
  const at = others.findLastIndex(({ action }) => gravityRank(action) <= gravityRank('update')) + 1;
  return [...others.slice(0, at), { ...first, standsFor: alike.length + 1 }, ...others.slice(at)];
}

export function countByAction(
  resources: ResourceChange[],
): { action: ChangeAction; count: number }[] {
  return changeAction.options
    .map((action) => ({
      action,
      count: resources.filter((resource) => resource.action === action).length,
    }))
    .filter(({ count }) => count > 0);
}

export function countByRule(hazards: Hazard[]) {
  return HAZARD_RULES.flatMap((rule) => {
    const found = hazards.filter((hazard) => hazard.rule === rule);
    return found[0] ? { rule, severity: found[0].severity, count: found.length } : [];
  });
}

/** Looks in addresses, attribute names and shown values. */
export function matches(
  resource: ResourceChange,
  filter: { action?: ChangeAction; search?: string; defaultTags?: 'fold' | 'only' },
): boolean {
  if (filter.defaultTags === 'only' && !resource.onlyDefaultTags) return false;
  if (filter.action && resource.action !== filter.action) return false;
  const search = filter.search?.trim().toLowerCase();
  if (!search) return true;
  const has = (text: string) => text.toLowerCase().includes(search);
  return (
    has(resource.address) ||
    resource.attributes.some(
      ({ path, before, after }) =>
        has(path) || [before, after].some((value) => 'text' in value && has(value.text)),
    )
  );
}

/** The resources that one plan changes and the other does not, or changes in another way. */
export function differences(previous: ResourceChange[], current: ResourceChange[]) {
  // The mark follows from the attributes, and a review from an earlier release lacks it.
  const byAddress = (resources: ResourceChange[]) =>
    new Map(resources.map((one) => [one.address, { ...one, onlyDefaultTags: undefined }]));
  const [before, after] = [byAddress(previous), byAddress(current)];
  return [...new Set([...after.keys(), ...before.keys()])]
    .filter((address) => canonicalJson(before.get(address)) !== canonicalJson(after.get(address)))
    .map((address) => ({
      address,
      before: before.get(address)?.action ?? null,
      after: after.get(address)?.action ?? null,
    }));
}
