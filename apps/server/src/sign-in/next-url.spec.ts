import { expect, it } from 'vitest';
import { nextUrl } from './next-url.js';

const HOME = 'https://tools.example.com/planlock';

it.each(['plans/1?a=b', '/plans/1?a=b', '/planlock/plans/1?a=b', `${HOME}/plans/1?a=b`])(
  'returns to %s',
  (next) => expect(nextUrl(next, HOME)).toBe(`${HOME}/plans/1?a=b`),
);

it.each([
  undefined,
  '//elsewhere.invalid/planlock/',
  '/\\elsewhere.invalid',
  'https://tools.example.com.elsewhere.invalid/planlock/',
  'https://tools.example.com/planlock-other/',
  'javascript:alert(1)',
  '../other',
  '/%2e%2e/other',
  'http://[',
])('goes home instead of to %s', (next) => expect(nextUrl(next, HOME)).toBe(`${HOME}/`));
