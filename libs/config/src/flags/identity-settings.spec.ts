import { expect, it } from 'vitest';
import { loadServerSettings } from '../load-settings.js';

const rule = { dir: '**', credentials: { apply: { oidc: { audience: 'vault' } } } };
const FLAGS = {
  'gh-user': 'bot',
  'gh-token': 'token',
  'gh-webhook-secret': 'secret',
  'repo-allowlist': 'github.com/acme/*',
  'repo-config-json': JSON.stringify({ repos: [{ id: '/.*/', rules: [rule] }] }),
};

const issuerWith = async (flags) =>
  (await loadServerSettings({ ...FLAGS, ...flags }, {})).settings.identityIssuer;

it('takes the issuer from its own flag, else from --atlantis-url, and needs one for identities', async () => {
  const url = { 'atlantis-url': 'https://a.example.com/planlock/' };

  expect(await issuerWith(url)).toBe('https://a.example.com/planlock');
  expect(await issuerWith({ ...url, 'identity-issuer': 'https://b.example.com' })).toBe(
    'https://b.example.com',
  );
  await expect(issuerWith({})).rejects.toThrow('or `--atlantis-url` is needed');
});
