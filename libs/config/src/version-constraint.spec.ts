import { expect, it } from 'vitest';
import { exactVersion, isConstraint, newestSatisfying } from './version-constraint.js';

const VERSIONS = ['0.15.5', '1.9.0', '1.9.8', '1.10.0', '1.10.2', '1.11.0-rc1', '2.0.0', 'nightly'];

it.each([
  ['', '2.0.0'],
  ['~> 1', '1.10.2'],
  ['~> 1.9', '1.10.2'],
  ['~>1.9.0', '1.9.8'],
  ['~> 1.9.9', null],
  ['>= 1.9, < 1.10.2', '1.10.0'],
  ['~> 1.9.0, != 1.9.8', '1.9.0'],
  ['<= 1.9', '1.9.0'],
  ['> 2.0.0', null],
  ['= 1.10', '1.10.0'],
  ['1.11.0-rc1', '1.11.0-rc1'],
])('takes for "%s" the version %s', (constraint, version) => {
  expect(newestSatisfying(VERSIONS, constraint)).toBe(version);
});

it('finds the one version that a constraint names, if it allows it', () => {
  const constraints = ['v1.10', '>= 1.2, = 1.9.8', '1.9.8, >= 1.10', '>= 1.9.8'];
  expect(constraints.map(exactVersion)).toEqual(['1.10.0', '1.9.8', null, null]);
});

it('knows no other syntax', () => {
  expect(['^1.9', '1.x', '>= 1 < 2', '1.9,', '../1.9.0'].filter(isConstraint)).toEqual([]);
});
