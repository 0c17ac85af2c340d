import { expect, it } from 'vitest';
import { differences, foldDefaultTags } from './plan-changes.js';

const change = (address, action) => ({ address, action });
const tagged = (address) => ({ ...change(address, 'update'), onlyDefaultTags: true });

it('folds changes of default tags into one, between the updates and the creates', () => {
  const [gone, updated, made] = [
    change('a', 'delete'),
    change('c', 'update'),
    change('e', 'create'),
  ];
  const folded = { ...tagged('b'), standsFor: 2 };

  expect(foldDefaultTags([gone, tagged('b'), updated, tagged('d'), made])).toEqual([
    gone,
    updated,
    folded,
    made,
  ]);
  expect(foldDefaultTags([tagged('b'), tagged('d'), made])).toEqual([folded, made]);
  expect(foldDefaultTags([tagged('b'), made])).toEqual([tagged('b'), made]);
});

it('finds no difference from a plan that was stored before changes were marked', () => {
  expect(differences([change('a', 'update')], [tagged('a')])).toEqual([]);
});
