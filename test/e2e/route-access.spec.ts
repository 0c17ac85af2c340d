import { hostname } from 'node:os';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ENDPOINTS } from '#api/endpoints';
import { ConsoleServer } from '../support/console/console-server.js';
import { listRegisteredRoutes } from '../support/console/registered-routes.js';
import { planned, replanned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { forgeFlags, MANAGED_STATE } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const PASSWORD = 'password-of-the-tests';
const NAMES = /acme|infra-|hidden-|alice/;
const UNKNOWN_ID = '00000000-0000-4000-8000-000000000000';

/** The routes outside `/api/v1`, each with a path and what it answers whoever is signed in. */
const OTHER_ROUTES = {
  'GET /healthz': ['healthz', 200],
  'GET /readyz': ['readyz', 200],
  'GET /metrics': ['metrics', 401],
  'GET /.well-known/openid-configuration': ['.well-known/openid-configuration', 200],
  'GET /.well-known/jwks.json': ['.well-known/jwks.json', 200],
  'GET /status': ['status', 200],
  'GET /lock': ['lock?id=any', 302],
  'GET /jobs/:id': ['jobs/any', 302],
  'POST /api/plan': ['api/plan', 401],
  'POST /api/apply': ['api/apply', 401],
  'POST /events': ['events', 400],
  'GET /internal/state': ['internal/state', 401],
  'POST /internal/state': ['internal/state', 401],
  'LOCK /internal/state': ['internal/state', 401],
  'UNLOCK /internal/state': ['internal/state', 401],
  'POST /internal/workers': ['internal/workers', 401],
  'DELETE /internal/workers/:id': ['internal/workers/any', 401],
  ...Object.fromEntries(
    [
      ...['claim', 'heartbeat', 'begin', 'identity', 'log', 'report', 'release'].map((verb) => [
        'POST',
        verb,
      ]),
      ...['source', 'bundle'].map((verb) => ['GET', verb]),
      ...['bundle', 'rescued-state'].map((verb) => ['PUT', verb]),
    ].map(([method, verb]) => [
      `${method} /internal/runs/:id/${verb}`,
      [`internal/runs/any/${verb}`, 401],
    ]),
  ),
  'POST /auth/password': ['auth/password', 400],
  'GET /auth/:id/callback': ['auth/unknown/callback', 404],
  'GET /auth/:id': ['auth/gitea', 302],
  'GET /assets/:file': ['assets/unknown.js', 404],
  'GET /{*page}': ['plans', 200],
} as const;

/** Atlantis's routes that need a right, each with what it answers those who have it. */
const GUARDED_ROUTES = {
  'GET /api/locks': ['read', 200],
  'DELETE /locks': ['admin', 400],
  'POST /apply/lock': ['admin', 200],
  'DELETE /apply/unlock': ['admin', 200],
} as const;

const WITH_API_SECRET = { metrics: 200, 'api/plan': 400, 'api/apply': 400 };

const BODIES = {
  createToken: { name: 'walk', scopes: ['read'], expiresInDays: 1 },
  resolvePlan: { reason: 'Walking' },
  recoverPlan: { verb: 'push' },
  startDriftFix: { kind: 'revert' },
  releaseLock: { holder: 1, reason: 'Walking' },
  promoteWaiter: { pull: 1, reason: 'Walking' },
  setFreeze: { frozen: false, reason: 'Walking' },
  downloadState: { reason: 'Walking' },
  restoreState: { expectedVersion: 1, reason: 'Walking' },
  moveStateIn: { version: 4, serial: 1, lineage: 'hidden-lineage', resources: [] },
};

const QUERIES = { listInbox: '?section=waiting', moveStateIn: '?expectedVersion=0&reason=Walking' };

const basic = { authorization: `Basic ${btoa(`atlantis:${PASSWORD}`)}` };
const forge = (user) => () => site.signIn(user);
const oidc = (login) => () => site.signInWithOidc(login);
const token = (user, scopes) => async () => site.withToken(await site.signIn(user), scopes);

const CALLERS = [
  { who: 'someone signed out', may: '', sees: false, enter: () => site.client() },
  { who: 'a viewer', may: 'read account', sees: true, enter: oidc('vera') },
  { who: 'an approver', may: 'read act account', sees: true, enter: forge('bob') },
  { who: 'an admin', may: 'read admin account', sees: true, enter: forge('carol') },
  { who: 'an auditor', may: 'read audit account', sees: false, enter: oidc('audrey') },
  { who: 'an unmapped approver', may: 'read account', sees: false, enter: oidc('una') },
  { who: 'an unmapped admin', may: 'read admin account', sees: false, enter: oidc('ada') },
  { who: 'an outsider', may: 'read act admin account', sees: false, enter: forge('outsider') },
  {
    who: "an outsider's token",
    may: 'read act',
    sees: false,
    enter: token('outsider', ['read', 'act']),
  },
  { who: 'a reading token', may: 'read', sees: true, enter: token('bob', ['read']) },
  { who: 'an acting token', may: 'act', sees: true, enter: token('bob', ['act']) },
  { who: 'the API secret', may: 'read audit', sees: true, enter: () => site.withApiSecret() },
  {
    who: 'the shared login',
    may: 'read',
    sees: true,
    enter: () => site.signInWithPassword('atlantis', PASSWORD),
  },
  { who: 'a Basic header', may: 'read', sees: true, enter: () => site.client(basic) },
];

const operations = Object.entries<any>(ENDPOINTS).map(([name, endpoint]) => ({
  name,
  ...endpoint,
}));
const guarded = operations.filter(({ permission }) => permission !== 'public');

let rig;
let site;
/** Something real for each kind of `:id`, by the path before it. */
let ids;
/** How many audit events it took to get a state and a plan of it. */
let setUpEvents;

beforeAll(async () => {
  rig = await startGiteaRig();
  site = await ConsoleServer.start(rig, {
    repos: `${MANAGED_STATE}    rules: [{ dir: '**', drift: { schedule: '0 0 29 2 *' } }]\n`,
    oidcPeople: {
      vera: { groups: ['viewers'] },
      una: { groups: ['approvers'] },
      ada: { groups: ['admins'] },
      audrey: { groups: ['auditors'] },
    },
    flags: {
      'web-basic-auth': 'true',
      'web-password': PASSWORD,
      'web-default-roles': 'none',
      'web-viewers': 'group:viewers',
      'web-approvers': 'bob,reader,outsider,group:approvers',
      'web-admins': 'carol,outsider,group:admins',
      'web-auditors': 'group:auditors',
      'oidc-user-map': 'vera@example.test=alice',
    },
  });
  const repo = await rig.createRepo({ 'hidden-app/main.tf': valueProject('hidden-base') });
  const pull = await repo.openPull({
    files: { 'hidden-app/main.tf': valueProject('hidden-value') },
  });
  await planned(pull);

  const bob = await site.signIn('bob');
  const firstOf = async (list) => (await bob.get(list)).body.items[0].id;
  const versions = `projects/${await firstOf('projects')}/state/versions`;
  const carol = await site.signIn('carol');
  await replanned(pull, () => carol.post(versions + QUERIES.moveStateIn, BODIES.moveStateIn));
  setUpEvents = (await site.server.auditEvents()).length;
  ids = {};
  for (const list of ['pulls', 'plans', 'runs', 'projects', 'locks'])
    ids[list] = await firstOf(list);
  // The gate refuses it, as nobody has approved.
  ids.actions = (await bob.post(`plans/${ids.plans}/apply`)).body.id;
  await outcomeOf(bob, ids.actions);
  const ask = async () => (await bob.post(`drift/projects/${ids.projects}/checks`)).body.id;
  ids['drift/projects'] = ids.projects;
  ids['drift/checks'] = await eventually(ask, () => site.server.log);
  await eventually(
    async () => (await bob.get(`drift/checks/${ids['drift/checks']}`)).body.endedAt,
    () => site.server.log,
  );
  const fixes = `drift/checks/${ids['drift/checks']}/fixes`;
  ids['drift/fixes'] = (await bob.post(fixes, BODIES.startDriftFix)).body.id;
});

afterAll(async () => {
  await site?.destroy();
  await rig?.stop();
});

function outcomeOf(client, id) {
  return eventually(
    async () => {
      const { status } = (await client.get(`actions/${id}`)).body;
      return status === 'pending' ? undefined : status;
    },
    () => site.server.log,
  );
}

function call(client, { name, method, path }, id) {
  const query = QUERIES[name] ?? '';
  const body = method === 'get' ? undefined : (BODIES[name] ?? {});
  return client.send(
    method.toUpperCase(),
    path.replace(':id', encodeURIComponent(id)).replace(':version', '1') + query,
    body,
  );
}

const realIdFor = ({ path }) => ids[path.split('/:')[0]];

it('walks exactly the routes that the server registers', async () => {
  const walked = [
    ...Object.keys(OTHER_ROUTES),
    ...Object.keys(GUARDED_ROUTES),
    ...operations.map(({ method, path }) => `${method.toUpperCase()} /api/v1/${path}`),
  ];
  expect((await listRegisteredRoutes(forgeFlags(rig))).toSorted()).toEqual(walked.toSorted());
});

it('opens only the session to everyone, and no change to those who only read', () => {
  const named = (filter) => operations.filter(filter).map(({ name }) => name);
  expect(named(({ permission }) => permission === 'public')).toEqual(['getSession', 'endSession']);
  expect(
    named(({ method, permission }) => method !== 'get' && /read|audit/.test(permission)),
  ).toEqual([]);
});

it('has something real to ask for on each route about a repository', () => {
  const without = guarded.filter((one) => one.path.includes(':id') && !realIdFor(one));
  expect(without.map(({ path }) => path)).toEqual(['tokens/:id', 'audit/applies/:id']);
});

describe.each(CALLERS)('$who', ({ who, may, sees, enter }) => {
  const isAllowed = ({ permission }) => may.split(' ').includes(permission);
  let client;

  beforeAll(async () => {
    client = await enter();
  });

  it('is refused every operation beyond their rights', async () => {
    for (const operation of guarded.filter((candidate) => !isAllowed(candidate))) {
      const { body, text } = await call(client, operation, realIdFor(operation) ?? UNKNOWN_ID);
      expect(body, operation.name).toEqual({
        statusCode: may ? 403 : 401,
        message: expect.any(String),
      });
      expect(text, operation.name).not.toMatch(NAMES);
    }
  });

  it('reaches the rest, but only in repositories that they may read', async () => {
    for (const operation of guarded.filter(isAllowed)) {
      const { name, method, path, permission } = operation;
      // A real id would let those who may change the plan do so, under the feet of the others.
      const id = (sees && method !== 'get' ? null : realIdFor(operation)) ?? UNKNOWN_ID;
      const exists = !path.includes(':id') || (sees && id !== UNKNOWN_ID);
      const reply = await call(client, operation, id);
      const likeMissing = exists ? reply : await call(client, operation, UNKNOWN_ID);

      expect(reply.status, `${name}: ${reply.text}`).toBe(exists ? 200 : 404);
      expect(reply.text, name).toBe(likeMissing.text);
      expect(NAMES.test(reply.text) && !sees && permission !== 'audit', `${name} leaks`).toBe(
        false,
      );
    }
  });

  it('sees host names only as an admin or with the API secret', async () => {
    const { body } = await client.get('workers');
    const seesHosts = may.includes('admin') || who === 'the API secret';

    expect(body.nodes?.[0].host ?? null).toBe(seesHosts ? hostname() : null);
  });

  it("reaches Atlantis's lock routes only with the right", async () => {
    for (const [route, [permission, status]] of Object.entries(GUARDED_ROUTES)) {
      const [method, path] = route.split(' ');
      const reply = await client.send(method, `../..${path}`);
      const refusal = may ? 403 : 401;
      expect(reply.status, route).toBe(isAllowed({ permission }) ? status : refusal);
      expect(NAMES.test(reply.text), route).toBe(
        sees && permission === 'read' && reply.status === 200,
      );
    }
  });

  it('learns nothing from the open routes', async () => {
    for (const [route, [path, status]] of Object.entries(OTHER_ROUTES)) {
      const init = { method: route.split(' ')[0], headers: client.headers };
      const reply = await client.browser.fetch(`${site.url}/${path}`, init);
      const withSecret = who === 'the API secret' ? WITH_API_SECRET[path] : undefined;
      expect(reply.status, route).toBe(withSecret ?? status);
      expect(await reply.text(), route).not.toMatch(NAMES);
    }
    for (const reply of [await client.get('session'), await client.delete('session')]) {
      expect(reply.status).toBe(200);
      expect(reply.text).not.toMatch(NAMES);
    }
  });
});

it('refuses every action to an approver who may only read the repository', async () => {
  const reader = await site.signIn('reader');
  for (const operation of guarded.filter(({ permission }) => permission === 'act')) {
    const { status, body } = await call(reader, operation, realIdFor(operation) ?? ids.plans);
    const outcome = status === 403 ? 'refused' : await outcomeOf(reader, body.id);
    expect(outcome, operation.name).toBe('refused');
  }
});

it('has changed nothing by the end of the walk', async () => {
  const events = await site.server.auditEvents();
  const actions = events
    .slice(setUpEvents)
    .filter(({ outcome }) => outcome !== 'refused')
    .map(({ action }) => action);
  expect(events.map(({ action }) => action)).toContain('plan.publish');
  expect(
    actions.filter((action) => /^(approval|apply|state|plan\.void|lock\.release)/.test(action)),
  ).toEqual([]);
});
