import { isDeepStrictEqual } from 'node:util';
import { isTree, memberOf } from '#core/json';
import { canonical } from '../hazards/canonical.js';
import { hasMark, keysOf, narrow, unionOf } from '../masks.js';
import type { ResourceChangeJson } from '../plan-json.js';
import { echoesSecret } from '../sensitive-values.js';

/** One place in an object: in the state, as found, and as planned. Not redacted. */
interface Versions {
  path: (string | number)[];
  recorded: unknown;
  actual: unknown;
  planned: unknown;
  unknown: unknown;
  sensitive: unknown;
}

export interface ThreeWay extends Versions {
  /** Something other than an apply has changed it. */
  moved: boolean;
  /** What an apply would do. `maybe`: the value is known only then. */
  changes: 'yes' | 'maybe' | 'no';
}

/** The places at which the three differ, for an object that exists. One record may be absent. */
export function compareThreeWays(
  drift: ResourceChangeJson | undefined,
  planned: ResourceChangeJson | undefined,
): ThreeWay[] {
  const records = [drift, planned].filter((record) => record !== undefined);
  const masks = records.flatMap(({ change }) => [change.before_sensitive, change.after_sensitive]);
  const actual = drift ? drift.change.after : planned?.change.before;
  const stays = isTree(planned?.change.after);
  const whole: Versions = {
    path: [],
    recorded: drift ? drift.change.before : actual,
    actual,
    planned: stays ? planned?.change.after : actual,
    unknown: stays && planned?.change.after_unknown,
    sensitive: masks.reduce(unionOf, { output: records.some(echoesSecret) }),
  };
  // When `default_tags` change, AWS reports the old ones as added to `tags`. `tags_all` is right.
  const hasAllTags =
    isTree(memberOf(actual, 'tags_all')) && !hasMark(at(whole, 'tags_all').unknown);
  if (!hasAllTags) return membersOf(whole).flatMap(visit);
  const tags = at(whole, 'tags');
  return membersOf(whole)
    .filter(({ path }) => path[0] !== 'tags')
    .flatMap((place) =>
      place.path[0] === 'tags_all'
        ? visit({ ...place, sensitive: unionOf(place.sensitive, tags.sensitive) }).map((tag) =>
            asOwnTag(tag, tags),
          )
        : visit(place),
    );
}

/** People write `tags`, so only a default tag keeps the other name. */
function asOwnTag(tag: ThreeWay, tags: Versions): ThreeWay {
  const [, key = ''] = tag.path;
  const isDefault = tag.planned !== undefined && memberOf(tags.planned, key) === undefined;
  return isDefault ? tag : { ...tag, path: ['tags', ...tag.path.slice(1)] };
}

function visit(place: Versions): ThreeWay[] {
  if (canOpen(place)) return membersOf(place).flatMap(visit);
  const { recorded, actual, planned, unknown } = place;
  // Providers reorder sets at will, but a plan that restores an order shows that it matters.
  const reorders =
    isPlainList(actual) && isPlainList(planned) && !isDeepStrictEqual(actual, planned);
  const moved = !means(recorded, actual) || (reorders && isDeepStrictEqual(recorded, planned));
  const known = !agrees(place) || (reorders && !hasMark(unknown));
  const changes = known ? 'yes' : hasMark(unknown) ? 'maybe' : 'no';
  return moved || changes !== 'no' ? [{ ...place, moved, changes }] : [];
}

function means(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(one, other) || canonical(one) === canonical(other);
}

/** Whether every known part of the planned value is as found. */
function agrees(place: Versions): boolean {
  if (place.unknown === true) return true;
  if (!hasMark(place.unknown)) return means(place.actual, place.planned);
  return keysOf(place.actual, place.planned).every((key) => agrees(at(place, key)));
}

function isPlainList(value: unknown): boolean {
  return Array.isArray(value) && value.length > 1 && !value.some(isTree);
}

/** Maps and single nested blocks. The items of a set have no place, and a secret has no parts. */
function canOpen({ recorded, actual, planned, unknown, sensitive }: Versions): boolean {
  if (sensitive === true || unknown === true) return false;
  const sides = [recorded, actual, planned].filter((side) => side !== null && side !== undefined);
  const isBlock = (side: unknown) => Array.isArray(side) && side.length === 1 && isTree(side[0]);
  const isMap = (side: unknown) => isTree(side) && !Array.isArray(side);
  return sides.length > 0 && (sides.every(isMap) || sides.every(isBlock));
}

function membersOf(place: Versions): Versions[] {
  const { recorded, actual, planned, unknown } = place;
  if (Array.isArray(recorded ?? actual ?? planned)) return [at(place, 0)];
  return keysOf(recorded, actual, planned, unknown)
    .toSorted()
    .map((key) => at(place, key));
}

function at(place: Versions, key: string | number): Versions {
  return {
    path: [...place.path, key],
    recorded: memberOf(place.recorded, key),
    actual: memberOf(place.actual, key),
    planned: memberOf(place.planned, key),
    unknown: narrow(place.unknown, key),
    sensitive: narrow(place.sensitive, key),
  };
}
