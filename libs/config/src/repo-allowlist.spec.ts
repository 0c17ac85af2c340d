import { expect, it } from 'vitest';
import { isRepoAllowed } from './repo-allowlist.js';

it.each([
  ['host/acme/*', 'host/acme/x', true],
  ['host/acme/*', 'HOST/Acme/x', true],
  ['host/acme/*', 'host/evil-acme/x', false],
  ['host/acme/*', 'host/acme-evil/x', false],
  ['host/acme/*', 'evil/host/acme/x', false],
  ['a.b/acme/x', 'aXb/acme/x', false],
  ['host/acme/x', 'host/acme/x2', false],
  ['host/*-infra', 'host/acme/x-infra', true],
  ['*', 'host/acme/x', true],
  ['!host/acme/x,host/acme/*', 'host/acme/x', false],
  ['!host/acme/x', 'host/acme/y', false],
])('with %s, allows %s: %s', (allowlist, repoId, allowed) => {
  expect(isRepoAllowed(allowlist.split(','), repoId)).toBe(allowed);
});
