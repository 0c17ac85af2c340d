import { expect, it } from 'vitest';
import { duration, projectName, relativeTime } from './format';

it.each([
  [-5, '0 s'],
  [59_999, '59 s'],
  [61_000, '1 min 1 s'],
  [3_601_000, '1 h'],
  [90_000_000, '1 d 1 h'],
])('shows %d ms as %s', (milliseconds, text) => {
  expect(duration(milliseconds, true)).toBe(text);
});

it.each([
  ['2030-01-01T12:00:20Z', 'just now'],
  ['2030-01-01T09:30:00Z', '2 h ago'],
  ['2030-01-02T11:59:00Z', 'in 23 h 59 min'],
])('at noon, shows %s as %s', (time, text) => {
  expect(relativeTime(time, Date.parse('2030-01-01T12:00:00Z'))).toBe(text);
});

it('tells unnamed projects apart by their workspace', () => {
  expect(projectName({ name: null, dir: 'app', workspace: 'default' })).toBe('app');
  expect(projectName({ name: null, dir: '.', workspace: 'prod' })).toBe('root (prod)');
  expect(projectName({ name: 'shop', dir: 'app', workspace: 'prod' })).toBe('shop');
});
