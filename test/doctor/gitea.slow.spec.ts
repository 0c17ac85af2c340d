import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { BOT, startGiteaRig } from '../support/forge/index.js';
import { DRIFT_ISSUES, examineForge, like, teamConfig } from './doctor-rig.js';

let rig, admin, repo;

beforeAll(async () => {
  rig = await startGiteaRig();
  admin = rig.driver.admin;
  repo = await rig.createRepo();
  await rig.createTeam('ops', ['bob']);
  await admin.createTeam('acme', 'security', ['carol']);
});
afterEach(() => rig.api.clear());
afterAll(() => rig?.stop());

const examine = (flags = {}, id = repo.id) => examineForge(rig, id, flags);

it('passes the documented bot, and says what such a bot cannot see', async () => {
  const lines = await examine({ 'repo-config-json': teamConfig('ops', 'security', 'typo') });

  expect(lines('token')).toEqual(
    like(/^ok: .*write:repository, write:issue, read:user, read:organization/, /^ok: .*no expiry/),
  );
  expect(lines('access')).toEqual(['ok: The bot has write access.']);
  expect(lines('teams')).toEqual(
    like(/^ok: .* ops/, /^failure: .*acme\/security\. > .*add the bot/, /^failure: .*acme\/typo/),
  );
  expect(lines('webhook')).toEqual(like(/^unchecked: .*may not list .*repository or its owner/));
  expect(lines('deliveries')).toEqual(like(/^unchecked: No server has run/));
  expect(lines('protection')).toEqual(like(/^failure: main does not require atlantis\/apply/));
  const writes = rig.api.calls.filter(({ method }) => method !== 'GET');
  expect(writes.filter(({ path }) => !path.startsWith('/api/v1/repos/-/-/'))).toEqual([]);
});

it("finds missing scopes, another user's token, and a repository that the bot cannot write", async () => {
  const weak = await admin.createUser('weak', { scopes: ['read:repository', 'read:user'] });
  await admin.addCollaborator(repo.name, 'weak', 'read');

  const lines = await examine({ 'gitea-token': weak.token });

  expect(lines('token').slice(0, 3)).toEqual(
    like(
      /^failure: The token belongs to weak/,
      /^failure: The bot lacks write:repository .*, write:issue .* > Make a new token/,
      /^warning: The bot lacks read:organization/,
    ),
  );
  expect(lines('access')).toEqual(like(/^failure: The bot lacks write access/));
});

it('needs the Issues unit only for drift issues', async () => {
  const flags = { 'repo-config-json': DRIFT_ISSUES };
  expect((await examine(flags))('access')).toEqual(like(/^ok: .*the Issues unit/));

  await admin.call('PATCH', `/repos/${repo.name}`, { has_issues: false });

  expect((await examine(flags))('access')[0]).toMatch(/^failure: .*the Issues unit/);
  expect((await examine())('access')).toEqual(like(/^ok: /));
});

it('reports a rejected token or a missing repository once, and the rest as not checked', async () => {
  const rejected = await examine({ 'gitea-token': 'f'.repeat(40) });
  const missing = await examine({}, '127.0.0.1/acme/gone');

  expect(rejected('token')).toEqual(
    like(/^failure: .*401.*wrong, expired or revoked\. > .*--gitea-token or PLANLOCK_GITEA_TOKEN/),
  );
  expect(rejected('access')).toEqual(like(/^unchecked/));
  expect(missing('access')).toEqual(like(/^failure: .*404.* > .*give the bot access/));
  for (const lines of [rejected, missing]) {
    expect([...lines('webhook'), ...lines('protection')]).toEqual(like(/^unchecked/, /^unchecked/));
  }
});

it('warns of a pattern that any status satisfies, and of one that only projects can', async () => {
  const wide = await rig.createRepo();
  await wide.protect('main', { contexts: ['*', 'atlantis/plan:*'] });

  expect((await examine({}, wide.id))('protection').slice(0, 3)).toEqual(
    like(/^ok: /, /^failure: .*atlantis\/plan:\*/, /^warning: Only a pattern/),
  );

  await admin.call('PATCH', `/repos/${wide.name}/branch_protections/main`, {
    enable_status_check: true,
    status_check_contexts: ['*'],
  });
  const pull = await wide.openPull({ files: { a: '1' } });
  await pull.setStatus('ci', 'success');
  await pull.merge('bob');
  expect((await pull.read()).state).toBe('merged');
});

it('judges the hooks and the whole rule, once the bot may read them', async () => {
  const owned = await rig.createRepo();
  const [owners] = (await admin.call('GET', '/orgs/acme/teams')).filter(
    ({ name }) => name === 'Owners',
  );
  await admin.call('PUT', `/teams/${owners.id}/members/${BOT}`);
  const [hook] = await admin.call('GET', `/repos/${owned.name}/hooks`);
  const editHook = (body) => admin.call('PATCH', `/repos/${owned.name}/hooks/${hook.id}`, body);
  const editRule = (body) =>
    admin.call('PATCH', `/repos/${owned.name}/branch_protections/main`, body);
  await owned.protect('main', { contexts: ['atlantis/apply', 'atlantis/plan: app/default'] });
  await editRule({ enable_push: true, enable_force_push: true, enable_merge_whitelist: true });

  const loose = await examine({ automerge: true }, owned.id);

  expect(loose('webhook')).toEqual(like(/^failure: No webhook .* points at https:\/\/planlock/));
  expect(loose('protection')).toEqual(
    like(
      /^ok: main requires/,
      /^failure: .*atlantis\/plan: app\/default/,
      /^failure: The bot may not merge/,
      /^warning: Commits can be pushed/,
      /^warning: Force pushes/,
      /^warning: Administrators/,
    ),
  );

  const here = { 'atlantis-url': new URL(hook.config.url).origin };
  await editHook({
    config: { url: `${here['atlantis-url']}/events` },
    events: ['push', 'delete', 'pull_request'],
  });
  await editRule({
    enable_push: false,
    enable_force_push: false,
    enable_merge_whitelist: false,
    block_admin_merge_override: true,
    enable_status_check: true,
    status_check_contexts: ['atlantis/a*'],
  });
  const strict = await examine({ ...here, automerge: true }, owned.id);

  expect(strict('webhook')).toEqual(like(/^ok: /));
  expect(strict('protection')).toEqual(['ok: main requires atlantis/apply.']);

  await editHook({ events: ['push'], branch_filter: 'main', config: { content_type: 'form' } });
  expect((await examine(here, owned.id))('webhook')).toEqual(
    like(/^failure: .*pull_request_comment/, /^failure: .*cannot read/, /^warning: .*only/),
  );
  await editHook({ active: false });
  expect((await examine(here, owned.id))('webhook')).toEqual(like(/^failure: .*switched off/));
});
