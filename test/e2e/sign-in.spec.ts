import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { ApiClient } from '../support/console/api-client.js';
import { ConsoleServer } from '../support/console/console-server.js';
import { HttpBrowser, locationOf } from '../support/console/http-browser.js';
import { planned } from '../support/e2e/conversation.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const PASSWORD = 'password-of-the-tests';
const TOKEN = { name: 'ci', scopes: ['read'], expiresInDays: 1 };
const REPO_CALL = /^\/api\/v1\/repos\/acme\/[^/]+$/;

let rig;
let site;
let repo;

beforeAll(async () => {
  rig = await startGiteaRig();
  site = await ConsoleServer.start(rig, {
    prefix: '/planlock',
    oidcPeople: {
      dana: {},
      rita: {},
      otto: {},
      erin: { groups: ['sre', 'compliance'] },
      nobody: { groups: ['sales'] },
      unverified: { email: 'dana@example.test', email_verified: false },
    },
    flags: {
      'web-basic-auth': 'true',
      'web-password': PASSWORD,
      'web-admins': 'Carol,group:sre',
      'web-approvers': 'group:sre',
      'web-auditors': 'group:compliance',
      'oidc-user-map': 'dana@example.test=bob,rita@example.test=reader,otto@example.test=outsider',
      'trusted-proxies': '127.0.0.1',
    },
  });
  repo = await rig.createRepo({ 'app/README.md': 'The app.\n' });
  await planned(await repo.openPull({ files: { 'app/main.tf': valueProject('one') } }));
});

afterEach(() => rig.api.clear());

afterAll(async () => {
  await site?.destroy();
  await rig?.stop();
});

const userOf = async (client) => (await client.get('session')).body.user;
const pullsOf = async (client) => (await client.get('pulls')).body.items.map((pull) => pull.repo);
const lastEvent = async (action) =>
  (await site.server.auditEvents()).findLast((event) => event.action === action);
const basic = (password) => ({ authorization: `Basic ${btoa(`atlantis:${password}`)}` });
const storedBytes = () =>
  readdirSync(site.server.dataDir, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => readFileSync(join(site.server.dataDir, name), 'latin1'))
    .join();

describe('through Gitea', () => {
  it('tells someone signed out how to sign in', async () => {
    const { body } = await site.client().get('session');
    expect(body).toMatchObject({ user: null, csrfToken: null });
    expect(body.signInMethods.map(({ path }) => path)).toEqual([
      'auth/gitea',
      'auth/oidc',
      'auth/password',
    ]);
  });

  it('signs in with PKCE and read-only scopes, under a new session id', async () => {
    const { browser, authorizeUrl, callback } = await site.beginSignIn(
      'gitea',
      'bob',
      '/locks?a=b',
    );
    expect(Object.fromEntries(new URL(authorizeUrl).searchParams)).toMatchObject({
      scope: 'read:user read:repository',
      code_challenge_method: 'S256',
    });
    const before = browser.cookie;

    const reply = await browser.fetch(callback);

    expect(locationOf(reply)).toBe(`${site.url}/locks?a=b`);
    expect(reply.headers.get('set-cookie')).toMatch(/Path=\/planlock;.*HttpOnly; SameSite=Lax$/);
    expect(await userOf(await ApiClient.ofSession(site.url, browser))).toEqual({
      name: 'bob',
      via: 'forge',
      roles: ['viewer', 'approver'],
      permissions: ['read', 'act', 'account'],
    });
    expect(await userOf(site.client({ cookie: before }))).toBeNull();
    expect(await lastEvent('session.start')).toMatchObject({ actor: 'bob', outcome: 'ok' });
  });

  it('stores neither the session id nor the forge token as it is', async () => {
    const { browser } = await site.signIn('bob');
    const [, id] = /s%3A([\w-]+)\./.exec(browser.cookie)!;
    expect(storedBytes()).toContain('"login":"bob"');
    expect(storedBytes()).not.toContain(id);
    expect(storedBytes()).not.toMatch(/eyJ[\w-]+\.eyJ/);
  });

  it('never leaves the console after signing in', async () => {
    const { browser, callback } = await site.beginSignIn('gitea', 'bob', '//elsewhere.invalid/');
    expect(locationOf(await browser.fetch(callback))).toBe(`${site.url}/`);
  });

  it('refuses an answer that was meant for another browser', async () => {
    const mine = await site.beginSignIn('gitea', 'bob');
    const theirs = await site.beginSignIn('gitea', 'alice');
    expect((await new HttpBrowser().fetch(theirs.callback)).status).toBe(401);
    expect((await mine.browser.fetch(theirs.callback)).status).toBe(502);
    expect(await userOf(site.client({ cookie: mine.browser.cookie }))).toBeNull();
  });

  it('signs out on the server, not only in the browser', async () => {
    const bob = await site.signIn('bob');
    const { cookie } = bob.browser;
    expect((await bob.delete('session')).status).toBe(200);
    expect(bob.browser.cookie).toBe('');
    expect(await userOf(site.client({ cookie }))).toBeNull();
    expect(await lastEvent('session.end')).toMatchObject({ actor: 'bob' });
  });

  it('refuses a change without the CSRF token, or from another site', async () => {
    const bob = await site.signIn('bob');
    const withoutToken = site.client({ cookie: bob.browser.cookie });
    expect((await withoutToken.post('tokens', TOKEN)).status).toBe(403);
    expect((await withoutToken.delete('session')).status).toBe(403);
    for (const origin of ['http://127.0.0.1:1', 'null']) {
      expect((await bob.post('tokens', TOKEN, { origin })).body).toEqual({
        statusCode: 403,
        message: 'This request comes from another site.',
      });
    }
    expect(await lastEvent('access.deny')).toMatchObject({ actor: 'bob', outcome: 'refused' });
  });
});

describe('access to repositories', () => {
  it("follows the user's own access, and asks the forge once", async () => {
    const reader = await site.signIn('reader');
    expect(await pullsOf(reader)).toEqual([repo.id]);
    expect(await pullsOf(reader)).toEqual([repo.id]);
    expect(rig.api.calls.filter(({ path }) => REPO_CALL.test(path))).toHaveLength(1);
    expect(await pullsOf(await site.signIn('outsider'))).toEqual([]);
  });

  it('shows nothing, and names nothing, while the forge is down', async () => {
    const outsider = await site.signIn('outsider');
    rig.api.fail({ path: REPO_CALL });
    const { status, text } = await outsider.get('pulls');
    expect(status).toBe(503);
    expect(text).not.toContain('acme');
    expect(await pullsOf(outsider)).toEqual([]);
  });

  it('asks the forge again before an action', async () => {
    const carol = await site.signIn('carol');
    const [plan] = (await carol.get('plans')).body.items;
    await rig.driver.setAccess(repo.name, 'carol', 'read');
    const { status, body } = await carol.post(`plans/${plan.id}/approve`);
    expect(status === 200 ? body.status : status).toBeOneOf(['refused', 403]);
    expect(await lastEvent('approval.give')).toBeUndefined();
  });

  it('renews a forge token that has expired', async () => {
    const bob = await site.signIn('bob');
    const expired = rig.api.fail({ path: REPO_CALL, status: 401 });
    expect(await pullsOf(bob)).toEqual([repo.id]);
    expect(expired.hits).toBe(1);
  });

  it('ends the sessions and tokens of a user whom the forge has removed', async () => {
    rig.driver.users.leaver = await rig.driver.admin.createUser('leaver');
    const leaver = await site.signIn('leaver');
    const token = await site.withToken(leaver, ['read']);
    await rig.driver.admin.call('DELETE', '/admin/users/leaver?purge=true');
    expect((await token.get('pulls')).status).toBe(401);
    expect(await userOf(leaver)).toBeNull();
  });

  it('does not let a renamed user go on under the old name', async () => {
    rig.driver.users.before = await rig.driver.admin.createUser('before');
    const renamed = await site.signIn('before');
    const token = await site.withToken(renamed, ['read']);
    await rig.driver.admin.call('POST', '/admin/users/before/rename', { new_username: 'after' });
    expect((await token.get('pulls')).status).toBe(401);
  });
});

describe('through OpenID Connect', () => {
  it("gives a mapped person the forge user's roles and access", async () => {
    const dana = await site.signInWithOidc('dana');
    expect(await userOf(dana)).toMatchObject({
      name: 'oidc:dana@example.test',
      permissions: ['read', 'act', 'account'],
    });
    expect(await pullsOf(dana)).toEqual([repo.id]);
    expect(await pullsOf(await site.signInWithOidc('rita'))).toEqual([repo.id]);
    expect(await pullsOf(await site.signInWithOidc('otto'))).toEqual([]);
  });

  it('gives roles by group, but no repository and no action without a mapping', async () => {
    const erin = await site.signInWithOidc('erin');
    expect(await userOf(erin)).toMatchObject({
      roles: ['approver', 'admin', 'auditor'],
      permissions: ['read', 'admin', 'audit', 'account'],
    });
    expect(await pullsOf(erin)).toEqual([]);
  });

  it.each([
    ['nobody', 'has no role here'],
    ['unverified', 'has not verified your email address'],
  ])('turns %s away', async (login, reason) => {
    const { browser, callback } = await site.beginSignIn('oidc', login);
    const reply = await browser.fetch(callback);
    expect(reply.status).toBe(403);
    expect(await reply.text()).toContain(reason);
    expect(await userOf(site.client({ cookie: browser.cookie }))).toBeNull();
  });
});

describe('personal tokens', () => {
  it('are shown once, stored as a digest, and revoked only by their owner', async () => {
    const alice = await site.signIn('alice');
    const { id, secret } = (await alice.post('tokens', TOKEN)).body;
    const token = site.client({ authorization: `Bearer ${secret}` });
    expect(await userOf(token)).toMatchObject({
      name: 'alice',
      via: 'token',
      permissions: ['read'],
    });
    const listed = await alice.get('tokens');
    expect(listed.body.items).toMatchObject([{ id, name: 'ci', lastUsedAt: expect.any(String) }]);
    expect(listed.text + storedBytes() + site.server.log).not.toContain(secret);

    expect((await (await site.signIn('bob')).delete(`tokens/${id}`)).status).toBe(404);
    expect((await alice.delete(`tokens/${id}`)).status).toBe(200);

    expect((await token.get('pulls')).status).toBe(401);
    for (const action of ['token.create', 'token.revoke']) {
      expect(await lastEvent(action)).toMatchObject({ actor: 'alice', details: { token: id } });
    }
  });

  it('never do more than their owner may do now', async () => {
    const bob = await site.signIn('bob');
    expect((await bob.post('tokens', { ...TOKEN, scopes: ['admin'] })).status).toBe(403);
    const token = await site.withToken(await site.signInWithOidc('erin'), ['admin', 'audit']);
    site.oidc.people.erin.groups = ['compliance'];
    await site.signInWithOidc('erin');
    expect((await userOf(token)).permissions).toEqual(['audit']);
  });
});

describe('the shared login', () => {
  it('reads every repository, by header or by session, and nothing more', async () => {
    const callers = [
      site.client(basic(PASSWORD)),
      await site.signInWithPassword('atlantis', PASSWORD),
    ];
    for (const caller of callers) {
      expect(await userOf(caller)).toMatchObject({ via: 'shared-login', permissions: ['read'] });
      expect(await pullsOf(caller)).toEqual([repo.id]);
    }
  });

  it('cannot be entered from another site', async () => {
    const reply = await fetch(`${site.url}/auth/password`, {
      method: 'POST',
      headers: { origin: 'http://127.0.0.1:1' },
      body: JSON.stringify({ username: 'atlantis', password: PASSWORD }),
    });
    expect(reply.status).toBe(403);
  });
});

describe('rate limits', () => {
  it('stop one address from guessing the password, and no other', async () => {
    const from = { 'x-forwarded-for': '192.0.2.1' };
    for (let attempt = 0; attempt < 10; attempt++) {
      expect((await site.client({ ...from, ...basic('wrong') }).get('pulls')).status).toBe(401);
    }
    const reply = await fetch(`${site.url}/auth/password`, {
      method: 'POST',
      headers: from,
      body: JSON.stringify({ username: 'atlantis', password: PASSWORD }),
    });
    expect(reply.status).toBe(429);
    expect(Number(reply.headers.get('retry-after'))).toBeGreaterThan(0);
    expect((await site.client(basic(PASSWORD)).get('pulls')).status).toBe(200);
  });

  it.each([
    ['api/v1/pulls', { 'x-atlantis-token': 'wrong' }, 10],
    ['api/v1/pulls', { authorization: 'Bearer planlock_wrong' }, 10],
    ['auth/gitea/callback', {}, 120],
  ])('hold for %s with %o', async (path, given, allowed) => {
    const headers = { ...given, 'x-forwarded-for': '192.0.2.2' };
    const replies = await Promise.all(
      Array.from({ length: allowed + 1 }, () => fetch(`${site.url}/${path}`, { headers })),
    );
    expect(replies.map(({ status }) => status).toSorted()).toEqual([
      ...Array(allowed).fill(401),
      429,
    ]);
  });
});

describe('serving the console', () => {
  it('works whether or not a proxy strips the prefix', async () => {
    const { cookie } = (await site.signIn('bob')).browser;
    for (const url of [site.url, site.server.url]) {
      expect((await fetch(`${url}/healthz`)).status).toBe(200);
      expect(await userOf(new ApiClient(url, { cookie }))).toMatchObject({ name: 'bob' });
      expect(await (await fetch(`${url}/plans/1`)).text()).toContain('<base href="/planlock/" />');
    }
    expect((await site.withApiSecret().get('openapi.json')).body.servers).toEqual([
      { url: '/planlock/api/v1' },
    ]);
  });

  it('allows scripts only from itself, and styles by a new nonce each time', async () => {
    const nonces = new Set();
    for (const reply of [await fetch(site.url), await fetch(site.url)]) {
      const policy = reply.headers.get('content-security-policy')!;
      const [, nonce] = /style-src 'self' 'nonce-(\w+)';/.exec(policy)!;
      nonces.add(nonce);
      expect(policy).toContain("default-src 'none';script-src 'self';");
      expect(Object.fromEntries(reply.headers)).toMatchObject({
        'cache-control': 'no-store',
        'x-content-type-options': 'nosniff',
        'x-frame-options': 'DENY',
      });
      const html = await reply.text();
      expect(html).toContain(nonce);
      expect(html).not.toContain('__CSP_NONCE__');
    }
    expect(nonces.size).toBe(2);
  });

  it('serves its assets, and no page in place of a missing asset or endpoint', async () => {
    const [script] = /assets\/[\w.-]+\.js/.exec(await (await fetch(site.url)).text())!;
    const asset = await fetch(`${site.url}/${script}`);
    expect(asset.headers.get('content-type')).toContain('javascript');
    expect(asset.headers.get('cache-control')).toContain('immutable');
    for (const path of ['assets/gone.js', 'assets/..%2Findex.html', 'api/v1/nothing']) {
      const reply = await fetch(`${site.url}/${path}`);
      expect(await reply.json()).toEqual({ statusCode: 404, message: expect.any(String) });
    }
  });
});

describe('after a restart', () => {
  it('keeps sessions, but follows new roles and a new password', async () => {
    const carol = await site.signIn('carol');
    const shared = await site.signInWithPassword('atlantis', PASSWORD);
    expect((await userOf(carol)).roles).toContain('admin');
    const flags = { 'web-admins': null, 'web-default-roles': 'viewer', 'web-password': 'another' };

    await site.server.restart({ flags });

    expect((await userOf(carol)).roles).toEqual(['viewer']);
    expect(await userOf(shared)).toBeNull();
  });

  it('sets a secure cookie behind TLS, which the server lets expire', async () => {
    const flags = { 'atlantis-url': 'https://planlock.invalid', 'web-session-ttl': '1ms' };
    await site.server.restart({ flags });
    const browser = new HttpBrowser();
    const reply = await browser.fetch(`${site.server.url}/auth/password`, {
      method: 'POST',
      body: JSON.stringify({ username: 'atlantis', password: 'another' }),
    });
    expect(reply.headers.get('set-cookie')).toMatch(/^__Host-planlock_session=.*; Secure;/);
    expect(reply.headers.get('strict-transport-security')).toContain('max-age');
    await expect.poll(() => userOf(new ApiClient(site.server.url, {}, browser))).toBeNull();
  });
});
