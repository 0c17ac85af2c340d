import { expect, it } from 'vitest';
import { matchesPattern } from './context-pattern.js';

it.each([
  ['ci', 'ci', true],
  ['ci', 'ci/unit', false],
  ['ci/*', 'ci/unit / test (push)', true],
  ['*', '.hidden/check', true],
  ['build (*)', 'build (push)', true],
  ['a.b', 'axb', false],
  ['node-2?', 'node-22', true],
  ['node-[0-9]', 'node-x', false],
  ['node-[!0-9]', 'node-x', true],
  ['{lint,test} *', 'test linux', true],
  ['{lint,test} *', 'build linux', false],
  ['a,b', 'a', false],
  ['a\\*', 'ab', false],
  ['a\\*', 'a*', true],
  ['{broken', '{broken', true],
  ['{broken', 'broken', false],
])('the required context %s is met by %s: %s', (pattern, context, expected) => {
  expect(matchesPattern(pattern, context)).toBe(expected);
});
