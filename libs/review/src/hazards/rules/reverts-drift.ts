import { isTree, memberOf } from '#core/json';
import type { ResourceChangeJson } from '../../plan-json.js';
import { doesOnly, writes } from '../actions.js';
import { canonical, openJson } from '../canonical.js';
import { Place } from '../place.js';
import type { Found, Rule } from '../rule.js';
import { code, listOf } from '../wording.js';

/** One place: as last applied, as found outside, and as planned. */
interface Versions {
  applied: unknown;
  found: Place;
  planned: Place;
}

export const revertsDrift: Rule = ({ changes, drift, source }) => {
  const drifted = new Map(drift.map((resource) => [resource.address, resource]));
  return changes.flatMap((resource) => {
    const outside = drifted.get(resource.address);
    if (!outside || !writes(resource)) return [];
    if (!doesOnly(outside, 'delete')) return revertedIn(resource, outside);
    // A pull is planned in a fresh checkout, which never has the files of the last apply.
    if (source && resource.type?.startsWith('local_')) return [];
    return {
      address: resource.address,
      message: 'It was deleted outside Terraform, and the plan creates it again.',
      fix: 'Find out why it was deleted. If that was meant, take it out of the configuration.',
    };
  });
};

function revertedIn(resource: ResourceChangeJson, outside: ResourceChangeJson): Found[] {
  const reverted = revertedAt({
    applied: outside.change.before,
    found: Place.after(outside, resource),
    planned: Place.after(resource, outside),
  });
  // When `default_tags` change, AWS reports the old ones as added to `tags`. `tags_all` is right.
  const hasAllTags = memberOf(outside.change.after, 'tags_all') !== undefined;
  const places = reverted.filter(({ planned }) => !hasAllTags || !/^tags\b/.test(planned.path));
  const [first] = places;
  if (!first) return [];
  return [
    {
      address: resource.address,
      attribute: first.planned.path,
      message: `The plan undoes what was changed outside Terraform, perhaps to mend something: ${listOf([...new Set(places.map(describe))])}.`,
      fix: 'Find out why it was changed. To keep the change, put it in the configuration.',
    },
  ];
}

function revertedAt(versions: Versions): Versions[] {
  const applied = openJson(versions.applied);
  const [found, planned] = [versions.found.opened(), versions.planned.opened()];
  if (canonical(applied) === canonical(found.value) || planned.agreesWith(found.value)) return [];
  const sides = [applied, found.value, planned.value].filter((side) => canonical(side) !== '');
  if (!sides.every(isTree)) return [{ applied, found, planned }];
  if (sides.some((side) => Array.isArray(side) && !(side.length === 1 && isTree(side[0])))) {
    return revertsItems({ applied, found, planned }) ? [{ applied, found, planned }] : [];
  }
  return found.keys(applied).flatMap((key) =>
    revertedAt({
      applied: memberOf(applied, key),
      found: found.at(key),
      planned: planned.at(key),
    }),
  );
}

/** Items move about in a set, so only what comes and goes counts. */
function revertsItems({ applied, found, planned }: Versions): boolean {
  const itemsOf = (list: unknown) => new Set(Array.isArray(list) ? list.map(canonical) : []);
  const [was, is, will] = [itemsOf(applied), itemsOf(found.value), itemsOf(planned.value)];
  const bringsBack = [...was].some((item) => !is.has(item) && will.has(item));
  const takesAway = [...is].some((item) => !was.has(item) && !will.has(item));
  return bringsBack || (takesAway && !planned.hasUnknown);
}

function describe({ found, planned }: Versions): string {
  const subject = planned.path === '' ? 'a sensitive attribute' : code(planned.path);
  return found.quoted && planned.quoted
    ? `${subject} goes from ${found.quoted} to ${planned.quoted}`
    : subject;
}
