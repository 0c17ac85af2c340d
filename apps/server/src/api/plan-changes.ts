import { changeAction } from '#api/common';
import { canonicalJson } from '#core/digest';
import type { ChangeAction, ResourceChange } from '#core/plan-review';

const compare = (a: string, b: string) => (a < b ? -1 : Number(a > b));

/** Destroys first, then by module; within one, as the engine lists them. */
export function inReadingOrder(resources: ResourceChange[]): ResourceChange[] {
  const rank = ({ action }: ResourceChange) => changeAction.options.indexOf(action);
  return resources.toSorted((a, b) => rank(a) - rank(b) || compare(a.module, b.module));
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

/** Looks in addresses, attribute names and shown values. */
export function matches(
  resource: ResourceChange,
  filter: { action?: ChangeAction; search?: string },
): boolean {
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
  const before = new Map(previous.map((resource) => [resource.address, resource]));
  const after = new Map(current.map((resource) => [resource.address, resource]));
  return [...new Set([...after.keys(), ...before.keys()])]
    .filter((address) => canonicalJson(before.get(address)) !== canonicalJson(after.get(address)))
    .map((address) => ({
      address,
      before: before.get(address)?.action ?? null,
      after: after.get(address)?.action ?? null,
    }));
}
