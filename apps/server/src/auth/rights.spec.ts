import { expect, it } from 'vitest';
import { isVouchedFor, rightsOf } from './rights.js';

const DAY = 24 * 3_600_000;
const settings = {
  forgeClients: { 'github.com': {} },
  oidc: { issuer: 'https://login.example.com', userMap: [] },
  sessionTtlMs: DAY,
  roles: {
    defaults: ['viewer'],
    grants: [{ role: 'admin', users: [{ host: 'github.com', login: 'dana' }], groups: ['sre'] }],
  },
};
const onForge = { via: 'forge', host: 'github.com', id: 1, login: 'dana' };
const byOidc = { via: 'oidc', issuer: settings.oidc.issuer, name: 'dana', groups: [] };

it("gives a forge user's role to nobody else of that name", () => {
  expect(rightsOf(onForge, settings).roles).toEqual(['viewer', 'admin']);
  expect(rightsOf({ ...onForge, host: 'gitea.com' }, settings).roles).toEqual(['viewer']);
  expect(rightsOf(byOidc, settings)).toEqual({ roles: [], scopes: [], forgeUsers: [] });
});

it("stops believing a provider's word after a week", () => {
  const account = { identity: byOidc, grant: null, signedInAt: 0 };
  expect(isVouchedFor(account, settings, 7 * DAY - 1)).toBe(true);
  expect(isVouchedFor(account, settings, 7 * DAY)).toBe(false);
});

it('signs everyone out of a way in that is switched off', () => {
  const without = { ...settings, forgeClients: {}, oidc: null };
  for (const identity of [onForge, byOidc]) {
    const account = { identity, grant: 'sealed', signedInAt: 0 };
    expect(isVouchedFor(account, settings, 0)).toBe(true);
    expect(isVouchedFor(account, without, 0)).toBe(false);
  }
});
