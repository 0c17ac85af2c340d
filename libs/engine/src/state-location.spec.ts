import { expect, it } from 'vitest';
import { locateState } from './state-location.js';

const locate = (type, config, facts = {}) =>
  locateState({
    backend: { type, config },
    env: {},
    workspace: 'default',
    owner: 'forge/acme/infra//app',
    managedAddress: null,
    wipedDir: null,
    ...facts,
  });
const digest = (...args) => locate(...args).locationDigest;

it('tells states apart by key, workspace and locating variables', () => {
  const digests = [
    digest('s3', { bucket: 'b', key: 'one' }),
    digest('s3', { bucket: 'b', key: 'two' }),
    digest('s3', { bucket: 'b', key: 'one' }, { workspace: 'prod' }),
    digest('http', { address: null }, { env: { TF_HTTP_ADDRESS: 'http://state.test/one' } }),
    digest('http', { address: null }, { env: { TF_HTTP_ADDRESS: 'http://state.test/two' } }),
  ];

  expect(new Set(digests).size).toBe(digests.length);
});

it.each([
  ['s3', (secret) => ({ bucket: 'b', key: 'k', secret_key: secret, profile: secret })],
  ['http', (secret) => ({ address: `https://${secret}:${secret}@state.test/a?token=${secret}` })],
  ['pg', (secret) => ({ conn_str: `host=db user=${secret} password=${secret} dbname=state` })],
  ['novel', (secret) => ({ path: 'a', access_token: secret })],
])('does not take new credentials for a move of %s state', (type, config) => {
  expect(digest(type, config('old'))).toBe(digest(type, config('new')));
});

it("keeps managed state in one place when the server's port changes", () => {
  const at = (address) =>
    locate('http', {}, { managedAddress: address, env: { TF_HTTP_ADDRESS: address } });

  expect(at('http://127.0.0.1:1/state')).toEqual(at('http://127.0.0.1:2/state'));
  expect(at('http://127.0.0.1:1/state').backend).toBe('managed');
});

it.each([
  ['/srv/state', null, true],
  ['/srv/state', '/data/work', false],
  ['state', '/data/work', true],
  ['/srv/../data/work/x/state', '/data/work', true],
])('local state at %s, with %s wiped, is thrown away: %s', (path, wipedDir, throwAway) => {
  expect(locate('local', { path }, { wipedDir }).throwAway).toBe(throwAway);
});
