import 'reflect-metadata';
import { createLocalJWKSet, decodeProtectedHeader, jwtVerify } from 'jose';
import { expect, it, onTestFinished } from 'vitest';
import { filesHolding } from '../../../../test/support/e2e/search-files.js';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { settingsOf } from '../../../../test/upgrade/releases.js';
import { AuditLog } from '../audit/audit-log.js';
import { offlineServices } from '../backup/offline-services.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { openStorage } from '../storage.js';
import { Vault } from '../vault/vault.js';
import { IdentityIssuer } from './identity-issuer.js';
import { LEEWAY_MS, PUBLISHED_AHEAD_MS, SIGNS_FOR_MS } from './key-schedule.js';
import { SigningKeys } from './signing-keys.js';

const HOUR_MS = 3_600_000;
const ISSUER = 'https://planlock.example.com';
const terms = (audience) => ({ audience, ttlMs: HOUR_MS });
const CREDENTIALS = {
  plan: { env: {}, identities: { oidc: terms('vault'), aws: terms('sts.amazonaws.com') } },
  apply: { env: {} },
};

/** Two servers on one database, and a clock that the test moves. */
async function setUp() {
  const dataDir = scratchDir();
  const storage = await openStorage(settingsOf(dataDir), 'server', Date.now());
  const { database } = storage;
  onTestFinished(() => database.close());
  const services = await offlineServices(storage);
  const clock = { time: Date.now() };
  const runtime = { now: () => clock.time, settings: { identityIssuer: ISSUER } };
  const audit = services.get(AuditLog);
  const [keys, otherKeys] = [1, 2].map(
    () => new SigningKeys(database, services.get(Vault), audit, runtime),
  );
  const issuer = new IdentityIssuer(keys, audit, runtime);
  await Promise.all([keys.publish(), otherKeys.publish()]);
  const issue = (phase = 'plan', dir = 'app') => {
    const plan = { id: 'p', repoId: 'forge/a/b', number: 1, dir, workspace: 'w', basis: {} };
    return database.transaction((tx) => issuer.issue(tx, { runId: 'r', phase, plan }, CREDENTIALS));
  };
  const verify = async (token, audience = 'vault') =>
    jwtVerify(token, createLocalJWKSet({ keys: await otherKeys.publish() }), {
      issuer: ISSUER,
      audience,
      currentDate: new Date(clock.time),
    });
  const published = async () => (await otherKeys.publish()).map(({ kid }) => kid);
  const rotate = () => Promise.all([keys.rotate(), otherKeys.rotate()]);
  return { dataDir, database, clock, keys, issuer, issue, verify, published, rotate };
}

const keyOf = ({ tokens }) => decodeProtectedHeader(tokens.oidc).kid;

it('publishes a key before it signs, and until its last token has expired', async () => {
  const { dataDir, clock, keys, issue, verify, published, rotate } = await setUp();
  const [first] = await published();
  expect(
    Object.keys((await keys.publish())[0])
      .toSorted()
      .join(),
  ).toBe('alg,e,kid,kty,n,use');
  expect(filesHolding('PRIVATE KEY', dataDir)).toEqual([]);

  clock.time += SIGNS_FOR_MS - PUBLISHED_AHEAD_MS - 1;
  await rotate();
  expect(await published()).toEqual([first]);

  clock.time += 1;
  await rotate();
  const both = await published();
  expect(both).toEqual([first, expect.any(String)]);

  clock.time += PUBLISHED_AHEAD_MS - 1000;
  const last = await issue();
  expect(keyOf(last)).toBe(first);

  clock.time += HOUR_MS - 2000;
  await rotate();
  expect(keyOf(await issue())).toBe(both[1]);
  await expect(verify(last.tokens.oidc)).resolves.toBeDefined();

  clock.time += LEEWAY_MS + 3000;
  await rotate();
  expect(await published()).toEqual([both[1]]);
});

it("gives each service a token of its own, and none beyond the run's phase or end", async () => {
  const { database, issuer, issue, verify, keys } = await setUp();
  const renew = () => database.transaction((tx) => issuer.renew(tx, 'r'));

  expect(await issue('apply')).toBeUndefined();
  expect(await issue('plan', 'd'.repeat(255))).toEqual({
    problem: expect.stringContaining('Shorten'),
  });
  expect(await renew()).toBeNull();
  const { tokens } = await issue();
  await expect(verify(tokens.aws, 'sts.amazonaws.com')).resolves.toBeDefined();
  await expect(verify(tokens.aws)).rejects.toThrow('"aud"');

  expect(await keys.revokeAll()).toBe(1);
  await expect(verify(tokens.oidc)).rejects.toThrow('no applicable key');
  const { payload } = await verify((await renew()).oidc);
  expect(payload.sub).toBe('repo:forge/a/b:dir:app:workspace:w:phase:plan');

  await database.transaction((tx) => new RunTokens().revoke(tx, 'r'));
  expect(await renew()).toBeNull();
});
