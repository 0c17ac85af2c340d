import { entriesOf, memberOf } from '#core/json';
import { blockOf } from '../configuration.js';
import type { ResourceChangeJson as Resource } from '../plan-json.js';
import { doesOnly } from './actions.js';
import { keysIn, localAddressOf, moduleOf } from './addresses.js';
import { canonical } from './canonical.js';
import type { Configuration } from './configuration.js';
import { groupBy } from './group-by.js';
import { hasSameName, hasSameValues, pairUp, type Pair } from './pair-up.js';
import { Place } from './place.js';

/** Pairs of a delete and a create that are one object. */
export interface Renames {
  oldOf: Map<Resource, Resource>;
  newOf: Map<Resource, Resource>;
}

export function findRenames(changes: Resource[], configuration: Configuration): Renames {
  const byType = (test: (resource: Resource) => boolean) =>
    groupBy(changes, (resource) => (test(resource) ? (resource.type ?? null) : null));
  const deletes = byType((one) => doesOnly(one, 'delete') && one.deposed === undefined);
  const creates = byType((one) => doesOnly(one, 'create') && deletes.has(one.type ?? ''));
  const pairs = [...creates].flatMap(([type, created]) => pairUp(deletes.get(type) ?? [], created));
  const certain = pairs.filter((pair) => isCertain(pair, configuration));
  const { alike, unlike } = compareModules(
    certain,
    [...deletes.values()].flat(),
    [...creates.values()].flat(),
  );
  // Two calls of one module always have some resources in common.
  const otherModules = new Set(unlike.map(([old]) => moduleOf(old)));
  const trusted = certain.filter(
    (pair) => hasSameName(pair) || !otherModules.has(moduleOf(pair[0])),
  );
  // Where the values alone prove little, a pair counts if it goes the same way as a trusted one.
  const routes = new Set(trusted.map(routeOf));
  const renames: Renames = { oldOf: new Map(), newOf: new Map() };
  for (const [old, now] of [...trusted, ...alike, ...pairs]) {
    if (renames.newOf.has(old) || renames.oldOf.has(now)) continue;
    if (!routes.has(routeOf([old, now])) || !canBeMoved([old, now])) continue;
    renames.newOf.set(old, now);
    renames.oldOf.set(now, old);
  }
  return renames;
}

/** Where a module seems to be renamed, compares each of its resources with its namesake there. */
function compareModules(certain: Pair[], deletes: Resource[], creates: Resource[]) {
  const targets = new Map(
    certain
      .filter(([old, now]) => localAddressOf(old) === localAddressOf(now))
      .map(([old, now]) => [moduleOf(old), moduleOf(now)]),
  );
  const created = new Map(creates.map((one) => [`${moduleOf(one)} ${localAddressOf(one)}`, one]));
  const found: Record<'alike' | 'unlike', Pair[]> = { alike: [], unlike: [] };
  for (const old of deletes) {
    const target = targets.get(moduleOf(old));
    const now = target !== undefined && created.get(`${target} ${localAddressOf(old)}`);
    if (!now) continue;
    const isAlike = hasSameName([old, now]) || hasSameValues([old, now]);
    found[isAlike ? 'alike' : 'unlike'].push([old, now]);
  }
  return found;
}

/** Without keys, `from` names the whole block, and the engines refuse one that is still declared. */
function canBeMoved([old, now]: Pair): boolean {
  const isDeclared = /_(?:wrong_repetition|enabled_false)$/.test(old.action_reason ?? '');
  return !isDeclared || old.address.endsWith(']') || now.address.endsWith(']');
}

function isCertain([old, now]: Pair, { resources }: Configuration): boolean {
  if (hasSameName([old, now])) return true;
  const block = blockOf(now.address);
  const expressions = entriesOf(memberOf(resources.get(block), 'expressions'));
  const after = Place.after(now);
  if (canonical(after.value) === '') return false;
  if (expressions.some(([attribute]) => after.at(attribute).hasUnknown)) return false;
  // Instances that take nothing from their key are all alike, like a password for each user.
  return (
    block !== blockOf(old.address) ||
    old.action_reason === 'delete_because_wrong_repetition' ||
    keysIn(old.address).length !== keysIn(now.address).length ||
    (moduleOf(old) === moduleOf(now) && JSON.stringify(expressions).includes('"each.'))
  );
}

/** How the address changes, whatever the type. */
function routeOf([old, now]: Pair): string {
  const untyped = (one: Resource) => localAddressOf(one).slice(one.type?.length);
  const modules = `${moduleOf(old)} > ${moduleOf(now)}`;
  return untyped(old) === untyped(now) ? modules : `${modules}, ${untyped(old)} > ${untyped(now)}`;
}
