import { isDeepStrictEqual } from 'node:util';
import { canonicalJson } from '#core/digest';
import { isTree, memberOf, parseJson } from '#core/json';
import type { Difference } from './differences.js';
import { hasMark, keysOf } from './masks.js';
import type { Redactor } from './redactor.js';

const MAX_DEPTH = 24;
/** Parsing would round such a number, and so could hide its change. */
const LONG_NUMBER = /[:,[]\s*-?[\d.]{16}/;

type Place = Pick<Difference, 'path' | 'before' | 'after'>;

/** The changes inside a string that holds JSON, such as a policy. Any other difference stays whole. */
export function openDocument(difference: Difference, redactor: Redactor): Difference[] {
  const { path, sensitive, unknown, forcing } = difference;
  if (hasMark(sensitive) || hasMark(unknown)) return [difference];
  const before = documentIn(difference.before, redactor);
  const after = documentIn(difference.after, redactor);
  if (before === false || after === false) return [difference];
  if (isDeepStrictEqual(before, after)) return [{ ...difference, onlyReformatted: true }];
  // A null member of a document differs from a missing one, which rows cannot show.
  const places = compare({ path, before, after });
  if (places.some((place) => (place.before ?? place.after ?? null) === null)) return [difference];
  return places.map((place) => ({ ...place, sensitive, unknown, forcing: hasMark(forcing) }));
}

/** Undefined for no value, and false for one that is not to be opened. */
function documentIn(value: unknown, redactor: Redactor): object | undefined | false {
  if (value === null || value === undefined) return undefined;
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value) || LONG_NUMBER.test(value)) return false;
  const document = parseJson(value);
  if (!isTree(document) || isDeeperThan(MAX_DEPTH, document)) return false;
  // In pieces, a secret would no longer be recognised.
  return redactor.redact(value) === value.replaceAll('\r\n', '\n') && document;
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (!isTree(value)) return false;
  return depth === 0 || Object.values(value).some((member) => isDeeperThan(depth - 1, member));
}

function compare(place: Place): Place[] {
  const { path, before, after } = place;
  if (isDeepStrictEqual(before, after)) return [];
  if (Array.isArray(before) && Array.isArray(after)) {
    return alignItems(path, before, after).flatMap(compare);
  }
  const sides = [before, after].filter((side) => side !== undefined);
  const sameShape = (side: unknown) =>
    isTree(side) && Array.isArray(side) === Array.isArray(sides[0]);
  const keys = sides.every(sameShape) ? keysOf(before, after) : [];
  // A list of plain values that comes or goes reads better on one line.
  if (keys.length === 0 || sides.some((side) => Array.isArray(side) && !side.some(isTree))) {
    return [place];
  }
  return (Array.isArray(sides[0]) ? keys.map(Number) : keys.toSorted()).flatMap((key) =>
    compare({ path: [...path, key], before: memberOf(before, key), after: memberOf(after, key) }),
  );
}

/** So that an item put in or taken out does not show all those after it as changed. */
function alignItems(path: Place['path'], before: unknown[], after: unknown[]): Place[] {
  const [oldIds, newIds] = [before.map(canonicalJson), after.map(canonicalJson)];
  const [oldSet, newSet] = [new Set(oldIds), new Set(newIds)];
  const places: Place[] = [];
  for (let from = 0, to = 0; from < before.length || to < after.length;) {
    const [stays, wasThere] = [newSet.has(oldIds[from] ?? ''), oldSet.has(newIds[to] ?? '')];
    const removed = to === after.length || (from < before.length && !stays && wasThere);
    const added = from === before.length || (to < after.length && stays && !wasThere);
    places.push({
      path: [...path, removed ? from : to],
      before: added ? undefined : before[from++],
      after: removed ? undefined : after[to++],
    });
  }
  return places;
}
