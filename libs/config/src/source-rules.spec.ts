import { expect, it } from 'vitest';
import { moduleAddress, refusalOf } from './source-rules.js';

it.each([
  ['acme/vpc/aws', 'registry.opentofu.org/acme/vpc/aws'],
  ['app.terraform.io/Acme/vpc/aws//modules/a', 'app.terraform.io/acme/vpc/aws'],
  ['tfr:///acme/vpc/aws//a?version=1.0.0', 'registry.opentofu.org/acme/vpc/aws'],
  ['github.com/acme/vpc', 'github.com/acme/vpc'],
  ['git@github.com:acme/vpc.git//aws?ref=v1', 'github.com/acme/vpc'],
  ['git::ssh://git@github.com/acme/vpc.git', 'github.com/acme/vpc'],
  ['git::https://git.test:8443/acme/vpc.git?ref=a/../b', 'git.test:8443/acme/vpc'],
  ['git::https://github.com@other.test/acme/vpc', 'other.test/acme/vpc'],
  ['git::https://other.test?@github.com/acme/vpc', 'other.test'],
  ['git::https://other.test#@github.com/acme/vpc', null],
  ['git::https://github.com/acme/../other/vpc', null],
  ['git::https://github.com/acme/%2e%2e/other/vpc', null],
  ['git::file:///srv/vpc', null],
  ['/srv/vpc', null],
])('reads the module source %s as %s', (source, address) => {
  expect(moduleAddress(source, 'opentofu')).toBe(address);
});

it('names what is refused without its password, and allows all where there is no list', () => {
  const used = { providers: ['a.test/b/c'], modules: ['https://me:secret@a.test/%41?key=secret'] };

  expect(refusalOf({}, used, 'terraform')).toBeNull();
  expect(refusalOf({ providers: ['a.test/*/*'], modules: [] }, used, 'terraform')).toMatch(
    /^The server does not allow the module https:\/\/a\.test\/%41 in this project\. Allowed modules: none\./,
  );
});
