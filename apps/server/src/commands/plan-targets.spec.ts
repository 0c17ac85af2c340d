import { expect, it } from 'vitest';
import { isForAnotherServer } from './plan-targets.js';

const app = { dir: 'app', workspace: 'default', name: 'app' };
const surveyOf = (declaredProjects): any => ({
  found: { checkout: { declaredProjects }, changed: [] },
});

it.each([
  [{}, false],
  [{ dir: 'app', workspace: 'other' }, false],
  [{ name: 'app' }, false],
  [{ dir: 'unlisted' }, true],
  [{ name: 'unknown' }, true],
  [{ dir: 'x/*', fits: () => false }, true],
])('knows whether %j names no listed project', (selector, expected) => {
  expect(isForAnotherServer(surveyOf([app]), selector)).toBe(expected);
  expect(isForAnotherServer(surveyOf([]), selector)).toBe(false);
});
