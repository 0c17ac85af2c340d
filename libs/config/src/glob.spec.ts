import { expect, it } from 'vitest';
import { Glob, MatchBudget } from './glob.js';

it.each([
  ['prod/**', 'prod', true],
  ['prod/**', 'prod/.hidden/a', true],
  ['prod/**', 'production', false],
  ['prod/*', 'prod/a/b', false],
  ['**', '.', true],
  ['.', '.', true],
  ['.', 'a', false],
  ['**/b/**/c', 'a/b/b/x/c', true],
  ['a?[0-9][!x]', 'ab1y', true],
  ['a?[0-9][!x]', 'ab1x', false],
  ['{dev,{qa,prod}}/*', 'prod/a', true],
  ['a\\*', 'ab', false],
  ['a\\*', 'a*', true],
  ['(a|b)', 'a', false],
])('%s matches %s: %s', (pattern, path, expected) => {
  expect(new Glob(pattern).matches(path)).toBe(expected);
});

it.each([
  ['a[b', 'unfinished `[`'],
  ['{a,b', 'unfinished `{`'],
  ['{a,b}'.repeat(30), 'more than 64 alternatives'],
  ['a'.repeat(600), 'longer than'],
])('refuses pattern %#', (pattern, expected) => {
  expect(() => new Glob(pattern)).toThrow(expected);
});

it('needs few steps for patterns that make regular expressions explode', () => {
  const budget = new MatchBudget(10_000);
  expect(new Glob(`${'*a'.repeat(100)}b`).matches('a'.repeat(250), budget)).toBe(false);
  expect(new Glob(`${'**/a/'.repeat(50)}b`).matches('a/'.repeat(250), budget)).toBe(false);
});
