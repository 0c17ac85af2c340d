import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { appManifest } from '#forge/github-app-manifest';
import { startGithubRig } from '../support/forge/index.js';
import { setUp } from '../support/forge/github/setup.js';
import { DRIFT_ISSUES, examineForge, HOOK_URL, like, teamConfig } from './doctor-rig.js';

const EVENTS = ['issue_comment', 'pull_request', 'pull_request_review', 'push'];
const HOOK = { id: 1, active: true, events: EVENTS, config: { url: HOOK_URL } };
const MERGEABLE = JSON.stringify({ repos: [{ id: '/.*/', apply_requirements: ['mergeable'] }] });
const [on, off] = [{ enabled: true }, { enabled: false }];

let rig, repo, app;

beforeAll(async () => {
  rig = await startGithubRig();
  app = rig.driver.installApp();
  repo = await rig.createRepo();
  await rig.createTeam('ops', ['bob']);
  await repo.protect('main', { contexts: ['atlantis/apply'] });
});
afterEach(() => {
  rig.api.clear();
  rig.driver.repo(repo.name).rules.clear();
  app.deliveries.length = 0;
});
afterAll(() => rig?.stop());

function examine(setup, flags = {}) {
  setUp(rig.driver.site, setup);
  return examineForge(rig, repo.id, flags);
}

const delivery = (status_code: number, repository_id = rig.driver.repo(repo.name).id) => ({
  id: 1n,
  delivered_at: new Date().toISOString(),
  status_code,
  repository_id,
});

const requiring = (context: string, integration_id?: number) => ({
  type: 'required_status_checks',
  parameters: {
    strict_required_status_checks_policy: false,
    required_status_checks: [{ context, integration_id }],
  },
});

describe('with a token', () => {
  it('passes a good set-up, and only reads', async () => {
    const lines = await examine(
      {
        headers: {
          'x-oauth-scopes': 'admin:org, repo',
          'github-authentication-token-expiration': '2999-01-31 12:00:00 -0800',
        },
        orgHooks: [HOOK],
        deliveries: [delivery(403, 5), delivery(200)],
        protection: { enforce_admins: on },
      },
      { 'gh-team-allowlist': 'ops:apply,*:plan' },
    );

    expect(lines('token')).toEqual(like(/^ok: .*repo, read:org/, /^ok: .*2999-01-31 20:00 UTC/));
    for (const check of ['access', 'teams', 'webhook', 'deliveries', 'protection']) {
      expect(lines(check)).toEqual(like(/^ok: /));
    }
    const posts = rig.api.calls.filter(({ method }) => method !== 'GET');
    expect(posts.filter(({ body }) => !body.startsWith('{"query":"query '))).toEqual([]);
  });

  it('finds each fault of a bad one', async () => {
    const soon = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
    const lines = await examine(
      {
        headers: {
          'x-oauth-scopes': 'public_repo',
          'github-authentication-token-expiration': `${soon} 12:00:00 UTC`,
        },
        repo: { archived: true },
        repoHooks: [{ ...HOOK, events: ['push'], config: { url: HOOK_URL, insecure_ssl: '1' } }],
        deliveries: [delivery(400)],
        protection: {
          enforce_admins: off,
          allow_force_pushes: on,
          lock_branch: on,
          restrictions: { users: [{ login: 'alice' }], teams: [], apps: [] },
        },
      },
      { 'repo-config-json': teamConfig('typo'), automerge: true },
    );

    expect(lines('token')).toEqual(like(/^failure: .*repo .*read:org/, /^warning: .*expires/));
    expect(lines('access')).toEqual(like(/^failure: .*archived/));
    expect(lines('teams')).toEqual(like(/^failure: .*acme\/typo/));
    expect(lines('webhook')).toEqual(like(/^failure: .*issue_comment/, /^warning: .*certificate/));
    expect(lines('deliveries')).toEqual(like(/^failure: .*400.* > .*webhook secret/));
    expect(lines('protection').slice(1)).toEqual(
      like(/^failure: .*locked/, /^failure: .*not merge/, /^warning: Force/, /^warning: Admin/),
    );
  });

  it('tries the reads of a fine-grained token, and never takes its writes for granted', async () => {
    rig.api.fail({ path: /\/(statuses|check-runs)$/, status: 403, times: 2 });

    const lines = await examine({}, { 'repo-config-json': MERGEABLE });

    expect(lines('access')).toEqual(
      like(
        /^failure: The bot lacks statuses: write .*, checks: read/,
        /^unchecked: .*pull_requests: write/,
        /^ok: .*metadata: read, contents: read, actions: read/,
      ),
    );
    expect(lines('webhook')).toEqual(like(/^unchecked: /));
    expect(lines('protection')).toEqual(like(/^ok: /, /^unchecked: .*force pushes/));
  });

  it('goes on after a check that the forge fails, and quotes no secret from its reply', async () => {
    const { token, webhookSecret } = rig.settings;
    rig.api.fail({ path: /\/hooks/, message: `${token} ${webhookSecret}` });

    const lines = await examine({});

    expect(lines('webhook')).toEqual(like(/^unchecked: .*502.*\[token\] \[secret\]/));
    expect(lines('protection')[0]).toMatch(/^ok: /);
  });
});

describe('as an App', () => {
  const examineApp = (setup, flags = {}) =>
    examine(setup, {
      'gh-user': null,
      'gh-token': null,
      'gh-app-id': String(app.id),
      'gh-app-key': app.pem,
      ...flags,
    });

  it('passes a good set-up', async () => {
    app.deliveries.push(delivery(200));
    const restrictions = { users: [], teams: [], apps: [{ id: app.id }] };

    const lines = await examineApp(
      { appHook: { url: HOOK_URL }, protection: { enforce_admins: on, restrictions } },
      { 'repo-config-json': teamConfig('ops'), automerge: true },
    );

    expect(lines('token')).toEqual(like(/^ok: .*contents: write/, /^ok: /));
    for (const check of ['access', 'teams', 'webhook', 'deliveries', 'protection']) {
      expect(lines(check)).toEqual(like(/^ok: /));
    }
  });

  it('finds what the App or its installation lacks, and rules that jam', async () => {
    app.deliveries.push(delivery(0));
    const rules = [requiring('atlantis/apply', 9), { type: 'merge_queue' }, { type: 'update' }];
    rig.driver.repo(repo.name).rules.set('main', rules);
    const permissions = { metadata: 'read', contents: 'read', statuses: 'read' };

    const lines = await examineApp(
      { appHook: { url: HOOK_URL }, installation: { permissions } },
      { 'repo-config-json': MERGEABLE },
    );

    expect(lines('token').slice(0, 2)).toEqual(
      like(/^failure: The bot lacks checks: read/, /^warning: .*administration/),
    );
    expect(lines('access')[0]).toMatch(
      /^failure: .*statuses: write.*merge_queues: read.* > .*accept the change/,
    );
    expect(lines('webhook')).toEqual(like(/^warning: The webhook lacks merge_group/));
    expect(lines('deliveries')).toEqual(like(/^failure: .*no answer/));
    expect(lines('protection').slice(1)).toEqual(
      like(/^failure: .*another App/, /^failure: .*rule update/, /^unchecked: .*bypass/),
    );
  });

  it('asks for what drift issues and a merge queue need, all of which the manifest has', async () => {
    rig.driver.requireQueue(repo.name, 'main');
    onTestFinished(() => rig.driver.repo(repo.name).queues.clear());
    const { default_permissions: permissions, default_events: events } = appManifest('', '');
    const everything = {
      'repo-config-json': JSON.stringify({
        repos: [MERGEABLE, DRIFT_ISSUES, teamConfig('ops')].flatMap((one) => JSON.parse(one).repos),
      }),
      automerge: true,
      'emoji-reaction': 'eyes',
    };
    const appHook = { url: HOOK_URL };

    const lacking = await examineApp(
      {
        appHook,
        repo: { has_issues: false },
        installation: { permissions: { ...permissions, issues: 'read' } },
      },
      { 'repo-config-json': DRIFT_ISSUES },
    );
    const full = await examineApp(
      { appHook, app: { permissions }, installation: { permissions, events } },
      everything,
    );

    expect(lacking('access')[0]).toMatch(
      /^failure: .*issues: write \(for drift issues\), the Issues feature/,
    );
    expect(lacking('webhook')).toEqual(like(/^warning: .*merge_group/));
    expect([...full('token'), ...full('access'), ...full('webhook')]).toEqual(
      like(/^ok/, /^ok/, /^ok: .*merge_queues/, /^ok/),
    );
  });

  it('finds a wrong id, and an installation that is suspended, another or missing', async () => {
    const suspended = await examineApp({ installation: { suspended_at: '2026-01-01T00:00:00Z' } });
    const other = await examineApp({}, { 'gh-app-installation-id': '8' });
    const wrongId = await examineApp({}, { 'gh-app-id': '1' });
    const withoutHook = await examineApp({});
    app.installations.clear();
    const missing = await examineApp({});

    expect(suspended('access')).toEqual(like(/^failure: .*suspended/));
    expect(other('access')).toEqual(like(/^failure: .*installation 7/));
    expect(wrongId('token')).toEqual(like(/^failure: .*signature\. > Check --gh-app-id/));
    expect(withoutHook('webhook')).toEqual(like(/^failure: No webhook/));
    expect(missing('access')).toEqual(like(/^failure: .*not installed.* > Install it/));
  });
});
