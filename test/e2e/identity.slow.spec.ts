import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRemoteJWKSet, decodeJwt, jwtVerify } from 'jose';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { Cluster } from '../support/cluster/cluster.js';
import { approveAndApply, ask, planned, replanned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { API_SECRET, PlanlockProcess } from '../support/e2e/planlock-process.js';
import { filesUnder } from '../support/e2e/search-files.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';

const ISSUER = 'https://identity.example.com';
const flags = { 'identity-issuer': ISSUER };
const repos = `
repos:
  - id: /.*/
    managed_state: true
    rules:
      - dir: "**"
        credentials:
          plan: { oidc: { audience: readers, token_ttl: 6s, token_env: TF_VAR_login } }
          apply: { oidc: { audience: writers, token_ttl: 6s } }
`;

let rig;
beforeAll(async () => {
  rig = await startGithubRig();
});
afterAll(() => rig?.stop());

const readApi = (server, path) =>
  fetch(`${server.url}/api/v1/${path}`, { headers: { 'X-Atlantis-Token': API_SECRET } });

/** The claims of the held run's token, once it has been renewed. */
async function renewedClaims(server, latch, audience) {
  await latch.reached();
  const file = filesUnder(server.dir).find((path) => path.endsWith('/oidc.jwt'));
  const first = readFileSync(file, 'utf8');
  const token = await eventually(
    () => [readFileSync(file, 'utf8')].find((text) => text !== first),
    () => server.log,
  );
  latch.release();
  const keys = createRemoteJWKSet(new URL(`${server.url}/.well-known/jwks.json`));
  const currentDate = new Date(decodeJwt(token).iat * 1000);
  const { payload } = await jwtVerify(token, keys, { issuer: ISSUER, audience, currentDate });
  expect(payload.exp).toBeGreaterThan(decodeJwt(first).exp);
  expect(payload.exp - payload.iat).toBe(6);
  expect(server.log).not.toContain(token);
  return payload;
}

it('on one server, identifies both phases, and keeps an approval across a new master key', async () => {
  const server = await new PlanlockProcess(rig, { repos, flags }).start();
  onTestFinished(() => server.destroy());
  const [inPlan, inApply] = [await Latch.start(), await Latch.start()];
  const repo = await rig.createRepo();
  const main = valueProject('one', inPlan.inPlan() + inApply.inApply());
  const pull = await repo.openPull({ files: { 'app/main.tf': main } });

  const discovery = await (await fetch(`${server.url}/.well-known/openid-configuration`)).json();
  expect(discovery).toMatchObject({ issuer: ISSUER, jwks_uri: `${ISSUER}/.well-known/jwks.json` });
  const ofPlan = await renewedClaims(server, inPlan, 'readers');
  const sub = `repo:${repo.id}:dir:app:workspace:default:phase:`;
  expect(ofPlan).toMatchObject({ sub: `${sub}plan`, pull: `${pull.number}`, base_branch: 'main' });
  expect(Object.keys(ofPlan)).not.toContain('approvers');
  expect(await planned(pull)).not.toContain('frozen');
  expect(await ask(pull, 'atlantis apply')).toMatch(/approval/);
  const minted = async () =>
    (await server.auditEvents()).filter(({ action }) => action === 'identity.mint');
  expect(new Set((await minted()).map(({ details }) => details.aud))).toEqual(new Set(['readers']));
  await pull.approve('bob');
  const auditKey = await (await readApi(server, 'audit/key')).text();

  const rotated = await server.cli('keys', 'rotate');
  expect(rotated).toMatchObject({ code: 0, stdout: expect.stringMatching(/Rewrapped \d+ keys/) });
  // This plan's key is made by the server that was running all along.
  await replanned(pull, () => pull.comment('atlantis plan'));
  const keyFile = join(server.dataDir, 'encryption.key');
  writeFileSync(keyFile, readFileSync(keyFile, 'utf8').split('\n')[0]);
  await server.restart();

  const reply = ask(pull, 'atlantis apply');
  const ofApply = await renewedClaims(server, inApply, 'writers');
  expect(await reply).toContain('**Applied.**');
  const start = (await server.auditEvents()).findLast(({ action }) => action === 'apply.start');
  expect(ofApply).toMatchObject({
    sub: `${sub}apply`,
    run_id: start.subject.run,
    head_commit: start.subject.commit,
    plan_digest: start.details.fingerprint,
    approvers: ['bob'],
  });
  expect(discovery.claims_supported.toSorted()).toEqual(Object.keys(ofApply).toSorted());
  const ofRun = (await minted()).filter(({ subject }) => subject.run === ofApply.run_id);
  expect(ofRun[0]).toMatchObject({
    outcome: 'ok',
    seq: expect.toSatisfy((seq) => seq > start.seq),
  });
  expect(ofRun.find(({ details }) => details.jti === ofApply.jti).outcome).toBe('renewed');
  expect(await (await readApi(server, 'audit/key')).text()).toBe(auditKey);

  const careless = valueProject('two', 'variable "login" {}\n');
  const second = await repo.openPull({ files: { 'other/main.tf': careless } });
  const warning = 'A credential is frozen into this plan';
  expect(await planned(second)).toContain(`${warning}** through the variable \`login\``);
  const { subject } = (await minted()).at(-1);
  expect(await (await readApi(server, `plans/${subject.plan}`)).text()).toContain(warning);
});

it('on several servers, renews over HTTP, and uses a new master key only once all have it', async () => {
  const cluster = new Cluster(rig, { repos, flags });
  onTestFinished(() => cluster.destroy());
  await cluster.start();
  const [shared, own] = ['key', 'key-of-another'].map((name) => join(cluster.dir, name));
  const [old, fresh] = [readFileSync(shared, 'utf8'), randomBytes(32).toString('base64')];
  writeFileSync(own, old);
  const [, another] = cluster.servers;
  await another.stop();
  another.launch.flags['encryption-key-file'] = own;
  await another.start();
  const inPlan = await Latch.start();
  const files = { 'app/main.tf': valueProject('one', inPlan.inPlan()) };
  const pull = await (await rig.createRepo()).openPull({ files });
  expect(await renewedClaims(cluster, inPlan, 'readers')).toMatchObject({ phase: 'plan' });
  await planned(pull);

  writeFileSync(shared, `${fresh}\n${old}`);
  const early = await cluster.cli('keys', 'rotate', '--wait=6s');
  const anotherId = readFileSync(join(another.dataDir, 'node-id'), 'utf8').trim();
  expect(early).toMatchObject({ code: 1, stderr: expect.stringContaining(anotherId) });
  expect((await cluster.auditEvents()).filter(({ action }) => action === 'key.rotate')).toEqual([]);

  writeFileSync(own, `${fresh}\n${old}`);
  const rotated = await cluster.cli('keys', 'rotate', '--revoke-signing-keys');
  expect(rotated).toMatchObject({ code: 0, stdout: expect.stringContaining('keys revoked: 1') });
  await Promise.all(cluster.servers.map((server) => server.stop()));
  writeFileSync(shared, fresh);
  await cluster.servers[0].start();
  expect(await approveAndApply(pull)).toContain('**Applied.**');
  const again = await cluster.cli('keys', 'rotate');
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('put a new key') });
});
