import { isDeepStrictEqual } from 'node:util';
import { isTree, memberOf } from '#core/json';
import { hasMark, keysOf, maskOfPaths, narrow, unionOf } from './masks.js';
import type { ChangeJson, ResourceChangeJson } from './plan-json.js';
import { echoesSecret } from './sensitive-values.js';

/** One place in a change, with the masks that apply from there down. Not redacted. */
export interface Difference {
  path: (string | number)[];
  before: unknown;
  after: unknown;
  unknown: unknown;
  /** Marked on either side: a value that gains or loses its mark is hidden on both. */
  sensitive: unknown;
  forcing: unknown;
  /** Both sides are the same JSON document. */
  onlyReformatted?: true;
}

export function wholeDifference(change: ChangeJson, path: Difference['path']): Difference {
  return {
    path,
    before: change.before,
    after: change.after,
    unknown: change.after_unknown,
    sensitive: unionOf(change.before_sensitive, change.after_sensitive),
    forcing: maskOfPaths(change.replace_paths ?? []),
  };
}

/** The innermost places that change. Those that force a replacement come first, to outlast a cut. */
export function differencesOf(resource: ResourceChangeJson): Difference[] {
  const whole = wholeDifference(resource.change, []);
  if (echoesSecret(resource)) whole.sensitive = unionOf(whole.sensitive, { output: true });
  const found: Difference[] = [];
  const visit = (place: Difference): void => {
    const members = place.path.length === 0 || canOpen(place) ? membersAt(place) : [];
    if (members.length > 0) members.forEach(visit);
    else if (place.path.length > 0 && differs(place)) found.push(place);
  };
  visit(whole);
  const forces = ({ forcing }: Difference) => hasMark(forcing);
  return [...found.filter(forces), ...found.filter((one) => !forces(one))];
}

/** The keys and the length of a sensitive value are sensitive too. */
function canOpen({ before, after, unknown, sensitive }: Difference): boolean {
  if (sensitive === true || unknown === true) return false;
  const sides = [before, after].filter((side) => side !== null && side !== undefined);
  return sides.every((side) => isTree(side) && Array.isArray(side) === Array.isArray(sides[0]));
}

function membersAt(place: Difference): Difference[] {
  const { before, after, unknown } = place;
  const keys = keysOf(before, after, unknown);
  const isList = Array.isArray(before ?? after ?? unknown);
  return (isList ? keys.map(Number) : keys.toSorted()).map((key) => ({
    path: [...place.path, key],
    before: memberOf(before, key),
    after: memberOf(after, key),
    unknown: narrow(unknown, key),
    sensitive: narrow(place.sensitive, key),
    forcing: narrow(place.forcing, key),
  }));
}

function differs({ before, after, unknown }: Difference): boolean {
  return hasMark(unknown) || !isDeepStrictEqual(before ?? null, after ?? null);
}
