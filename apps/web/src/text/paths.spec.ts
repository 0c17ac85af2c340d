import { expect, it } from 'vitest';
import { pullPath, webUrl } from './paths';

it('keeps an id in one segment', () => {
  expect(pullPath('example.test/acme/infra#7')).toBe('/pulls/example.test%2Facme%2Finfra%237');
});

it('links to the web', () => {
  expect(webUrl('https://example.test/pulls/7')).toBe('https://example.test/pulls/7');
});

it.each(['javascript:alert(1)', 'data:text/html,a', '//example.test', 'http://', ''])(
  'does not link to %j',
  (address) => {
    expect(webUrl(address)).toBeNull();
  },
);
