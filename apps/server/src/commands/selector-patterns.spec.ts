import { expect, it } from 'vitest';
import { matchesSelector } from '#core/project';
import { withPatterns } from './selector-patterns.js';

const projects = [
  { dir: 'envs/dev', workspace: 'default', name: 'dev/a.b' },
  { dir: 'envs/dev/db', workspace: 'default', name: 'dev/a-b' },
  { dir: 'envs/prod', workspace: 'blue', name: 'prod/a' },
  { dir: 'x[1]', workspace: 'default', name: null },
  { dir: 'x1', workspace: 'default', name: null },
];

function chosen(selector, more = {}) {
  const facts = { projects, regexpProjects: true, allowedRegexpPrefixes: [], ...more };
  const read = withPatterns(selector, facts);
  return projects.filter((one) => matchesSelector(one, read)).map(({ dir }) => dir);
}

it.each([
  [{ dir: 'envs/*' }, ['envs/dev']],
  [{ dir: 'envs/**' }, ['envs/dev', 'envs/dev/db']],
  [{ dir: 'envs/*', workspace: 'blue' }, ['envs/prod']],
  [{ dir: 'x[1]' }, ['x[1]']],
  [{ dir: 'x[0-9]' }, ['x1']],
  [{ name: '.*' }, ['envs/dev', 'envs/dev/db', 'envs/prod']],
  [{ name: 'dev/a.b' }, ['envs/dev']],
  [{ name: 'dev|prod/a' }, ['envs/prod']],
])('reads %j', (selector, dirs) => {
  expect(chosen(selector)).toEqual(dirs);
});

it('takes a name as it is without --enable-regexp-cmd', () => {
  expect(chosen({ name: 'prod/.' }, { regexpProjects: false })).toEqual([]);
});

it('holds several matches to allowed_regexp_prefixes', () => {
  const more = { allowedRegexpPrefixes: ['dev/'] };
  expect(chosen({ name: 'dev/.*' }, more)).toHaveLength(2);
  expect(chosen({ name: 'prod/.*' }, more)).toEqual(['envs/prod']);
  for (const name of ['.*', 'dev/.*|prod/.*'])
    expect(() => chosen({ name }, more)).toThrow('`allowed_regexp_prefixes`: `dev/`');
});

it.each([
  [{ dir: 'a[*' }, 'The directory `a[*` has an unfinished `[`'],
  [{ name: '(a' }, 'is not a valid RE2 regular expression'],
  [{ name: 'a{999}b{999}c{999}' }, 'is too complex'],
])('refuses %j', (selector, message) => {
  expect(() => chosen(selector)).toThrow(message);
});
