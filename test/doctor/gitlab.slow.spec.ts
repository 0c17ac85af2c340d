import { afterAll, beforeAll, expect, it } from 'vitest';
import { GOOD_HOOK, LOOSE, setUp, STRICT_RULE } from '../support/forge/gitlab/setup.js';
import { BOT, startGitlabRig } from '../support/forge/index.js';
import { DRIFT_ISSUES, examineForge, like, teamConfig } from './doctor-rig.js';

let rig, repo;

beforeAll(async () => {
  rig = await startGitlabRig();
  repo = await rig.createRepo();
  await rig.createTeam('ops', ['bob']);
  await repo.protect('main', { contexts: ['atlantis/apply'] });
});
afterAll(() => rig?.stop());

function examine(setup, flags = {}) {
  setUp(rig.driver.gitlab, setup);
  return examineForge(rig, repo.id, flags);
}

it('passes a good set-up, and only reads', async () => {
  const lines = await examine(
    { projectHooks: [GOOD_HOOK], rule: STRICT_RULE },
    { 'repo-config-json': teamConfig('ops'), automerge: true },
  );

  expect(lines('token')).toEqual(like(/^ok: The bot has api/, /^ok: .*2999-01-01/));
  for (const check of ['access', 'teams', 'webhook', 'protection']) {
    expect(lines(check)).toEqual(like(/^ok: /));
  }
  expect(rig.api.calls.filter(({ method }) => method !== 'GET')).toEqual([]);
});

it('fails drift issues in a project without issues', async () => {
  const lines = await examine(
    { project: { issues_enabled: false } },
    { 'repo-config-json': DRIFT_ISSUES },
  );

  expect(lines('access')).toEqual(like(/^failure: .*the Issues feature/, /^ok: /));
});

it('says what it cannot see', async () => {
  const lines = await examine({ token: null });

  expect(lines('token')).toEqual(like(/^unchecked: .*api/, /^unchecked: .*expires/));
  expect(lines('webhook')).toEqual(like(/^unchecked: .*the project or the group acme\/cloud\/eu/));
  expect(lines('protection')).toEqual(like(/^ok: /, /^unchecked: /));
});

it('finds each fault of a bad one', async () => {
  await repo.setAccess(BOT, 'read');
  await repo.protect('main', {});
  const hook = { ...GOOD_HOOK, note_events: false, push_events_branch_filter: 'main' };
  const token = { scopes: ['read_api'], expires_at: '2020-01-01' };

  const lines = await examine(
    { ...LOOSE, token, groupHooks: [hook] },
    { 'gitlab-group-allowlist': 'acme/typo:apply', automerge: true },
  );
  const disabled = await examine({ projectHooks: [{ ...GOOD_HOOK, alert_status: 'disabled' }] });

  expect(lines('token')).toEqual(like(/^failure: The bot lacks api/, /^failure: .*expired/));
  expect(lines('access')).toEqual(like(/^failure: .*Developer/));
  expect(lines('teams')).toEqual(like(/^failure: .*acme\/typo/));
  expect(lines('webhook')).toEqual(like(/^failure: .*note_events/, /^warning: .*branches main/));
  expect(lines('protection')).toEqual(
    like(
      /^failure: .* > .*Pipelines must succeed/,
      /^failure: The bot may not merge/,
      /^warning: Commits can be pushed/,
      /^warning: Force pushes/,
      /^warning: A skipped pipeline/,
    ),
  );
  expect(disabled('webhook')).toEqual(like(/^failure: .*switched off/));
});
