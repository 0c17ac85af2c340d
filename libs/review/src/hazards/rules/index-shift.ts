import { isTree } from '#core/json';
import type { ResourceChangeJson } from '../../plan-json.js';
import { doesOnly, writes } from '../actions.js';
import { withoutIndexes } from '../addresses.js';
import { canonical, shortKey } from '../canonical.js';
import { groupBy } from '../group-by.js';
import { Place } from '../place.js';
import type { Found, Rule } from '../rule.js';
import { code, sentences } from '../wording.js';

export const indexShift: Rule = ({ changes, renames }) => {
  const lists = groupBy(changes, (item) => {
    const list = withoutIndexes(item.address);
    const isRenamed = renames.newOf.has(item) || renames.oldOf.has(item);
    const isApart = isRenamed || item.deposed !== undefined || doesOnly(item, 'no-op');
    return list === item.address || isApart ? null : list;
  });
  return [...lists.values()].flatMap((items) => (items.length > 1 ? shiftIn(items) : []));
};

/** An item has shifted if, in all the places where items change, it gets what another had. */
function shiftIn(items: ResourceChangeJson[]): Found[] {
  const changing = new Set<string>();
  const attributes = new Map<ResourceChangeJson, string>();
  for (const item of items.filter((one) => writes(one) && one.change.before)) {
    for (const { id, place } of differencesOf(Place.before(item), Place.after(item), '')) {
      changing.add(id);
      if (!attributes.has(item)) attributes.set(item, place.path);
    }
  }
  if (changing.size === 0) return [];
  const keyOf = (side: unknown) => {
    const leaves = leavesOf(side, '').filter(([id]) => changing.has(id));
    return leaves.length === 0 ? null : shortKey(JSON.stringify(leaves));
  };
  const holders = groupBy(items, (item) => keyOf(item.change.before));
  const shifts = items.filter(writes).flatMap((item) => {
    const [from, rival] = holders.get(keyOf(item.change.after) ?? '') ?? [];
    return from && !rival && from !== item ? { from, to: item } : [];
  });
  const [first] = shifts;
  if (!first) return [];
  const { from, to } = first;
  const disturbed = attributes.has(to) ? to : from;
  return [
    {
      address: disturbed.address,
      attribute: attributes.get(disturbed) ?? null,
      message: sentences(
        `${code(to.address)} gets the values of ${code(from.address)} only because the list behind \`count\` moved.`,
        shifts.length > 1 && `${shifts.length} items shift in all.`,
        'Objects that should be left alone are changed or replaced.',
      ),
      fix: 'Use `for_each` with keys that stay the same, and a `moved` block for each item.',
    },
  ];
}

function differencesOf(before: Place, after: Place, id: string): { id: string; place: Place }[] {
  // Unknown, or left out: the provider may have stored a default for it.
  if (after.value === undefined || after.value === null) return [];
  if (!isTree(before.value) && !isTree(after.value)) {
    return canonical(before.value) === canonical(after.value) ? [] : [{ id, place: after }];
  }
  return after
    .keys(before.value)
    .flatMap((key) => differencesOf(before.at(key), after.at(key), `${id}/${key}`));
}

function leavesOf(value: unknown, id: string): [id: string, text: string][] {
  if (!isTree(value)) return value ? [[id, canonical(value)]] : [];
  return Object.keys(value)
    .toSorted()
    .flatMap((key) => leavesOf(value[key], `${id}/${key}`));
}
