import { entriesOf, memberOf } from '#core/json';
import { blockOf } from '../configuration.js';
import type { ResourceChangeJson as Resource } from '../plan-json.js';
import { keysIn, localAddressOf, moduleOf } from './addresses.js';
import { canonical, shortKey } from './canonical.js';
import { knowledgeOf } from './clouds/knowledge.js';
import { groupBy } from './group-by.js';
import { Place } from './place.js';
import { keepsName, nameOf } from './unique-name.js';

export type Pair = [old: Resource, created: Resource];

/** Each set of given attributes costs a pass over a type's deletes, so only so many are tried. */
const SHAPES_TRIED = 16;

/** What tells apart objects that are alike, strongest first. */
const TIE_BREAKERS: ((resource: Resource) => string)[] = [
  () => '',
  (resource) => `${keysIn(resource.address).join('')} ${blockOf(localAddressOf(resource))}`,
  (resource) => `${keysIn(resource.address).join('')} ${moduleOf(resource)}`,
  (resource) => keysIn(resource.address).join(''),
];

/** Pairs resources of one type by equal known values, then by unique name. Hashing keeps it linear. */
export function pairUp(deletes: Resource[], creates: Resource[]): Pair[] {
  const pairs: Pair[] = [];
  const paired = new Set<Resource>();
  const pairBy = (
    candidates: Resource[],
    keyOf: (resource: Resource) => string | null,
    fits: (pair: Pair) => boolean,
  ) => {
    const unpaired = (resources: Resource[]) => resources.filter((one) => !paired.has(one));
    const oldByKey = groupBy(unpaired(deletes), keyOf);
    for (const [key, created] of groupBy(unpaired(candidates), keyOf)) {
      for (const tieBreaker of TIE_BREAKERS) {
        const olds = groupBy(unpaired(oldByKey.get(key) ?? []), tieBreaker);
        if (olds.size === 0) break;
        for (const [tie, [now, rival]] of groupBy(unpaired(created), tieBreaker)) {
          const [old, oldRival] = olds.get(tie) ?? [];
          if (!old || !now || rival || oldRival || !fits([old, now])) continue;
          pairs.push([old, now]);
          paired.add(old).add(now);
        }
      }
    }
  };
  const shapes = [...groupBy(creates, (one) => givenAttributesOf(one).join(' '))];
  const commonest = shapes.toSorted(([, a], [, b]) => b.length - a.length).slice(0, SHAPES_TRIED);
  for (const [shape, created] of commonest) {
    const given = shape.split(' ');
    const valuesKey = ({ change: { before, after } }: Resource) =>
      shortKey(given.map((attribute) => canonical(memberOf(after ?? before, attribute))).join());
    pairBy(created, valuesKey, hasSameValues);
  }
  const nameKey = (one: Resource) =>
    nameOf(knowledgeOf(one), one.change.after ? Place.after(one) : Place.before(one));
  pairBy(creates, nameKey, hasSameName);
  return pairs;
}

function givenAttributesOf(resource: Resource): string[] {
  const known = attributesOf(resource).filter(([, place]) => !place.hasUnknown);
  return known.map(([name]) => name).toSorted();
}

/** Null proves nothing: for an argument that is left out, providers may store its default. */
function attributesOf(created: Resource): [string, Place][] {
  const after = Place.after(created);
  return entriesOf(after.value)
    .filter(([, value]) => value !== null)
    .map(([name]) => [name, after.at(name)]);
}

export function hasSameValues([old, now]: Pair): boolean {
  return attributesOf(now).every(([name, place]) =>
    place.agreesWith(memberOf(old.change.before, name)),
  );
}

export function hasSameName([old, now]: Pair): boolean {
  return keepsName(knowledgeOf(now), Place.before(old), Place.after(now));
}
