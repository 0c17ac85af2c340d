import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BrowserRig } from '../support/browser/browser-rig.js';
import { button, heading, link, main, region } from '../support/browser/controls.js';
import { expectText, expectUsable } from '../support/browser/expectations.js';
import { planned, replyTo, statusBecomes } from '../support/e2e/conversation.js';
import { approve, click, WatchedProject, when } from '../support/e2e/drift-fixes.js';
import { eventually } from '../support/e2e/eventually.js';
import { startReceiver } from '../support/receiver.js';

// The tests follow one repository, in order. Files on the host stand for the infrastructure.

const ENGINES = ['opentofu', 'terraform'];
const rig = new BrowserRig();
const world = realpathSync(mkdtempSync(join(tmpdir(), 'planlock-world-')));
const fileOf = (dir) => join(world, dir);
const contentOf = (dir) => readFileSync(fileOf(dir), 'utf8');
const code = (dir, content = 'closed') => ({
  [`${dir}/main.tf`]: `resource "local_file" "rules" {\n  filename = "${fileOf(dir)}"\n  content = "${content}"\n}\n`,
});

let repo, receiver, alice, bob;
const projects: Record<string, WatchedProject> = {};

beforeAll(async () => {
  receiver = await startReceiver((_, response) => response.end('{"ok":true}'));
  const entry = {
    id: '/.*/',
    managed_state: true,
    // None of these may hold a fix up, or make it reach for the forge.
    apply_requirements: ['approved', 'mergeable'],
    plan_requirements: ['mergeable', 'undiverged'],
    post_workflow_hooks: [{ run: `echo "$COMMAND_NAME $PULL_NUM" >> ${fileOf('hooks')}` }],
    pre_workflow_hooks: [{ run: 'true', commands: 'apply' }],
    rules: [
      { dir: '**', drift: { schedule: '0 0 29 2 *' } },
      { dir: 'terraform', apply_when: 'after_merge' },
    ],
  };
  await rig.start({
    repos: JSON.stringify({ repos: [entry] }),
    flags: {
      sandbox: 'none',
      automerge: 'true',
      'restrict-file-list': 'true',
      'web-auditors': 'bob',
      'gitea-team-allowlist': 'ops:plan, ops:apply, ops:approve, ops:unlock',
      'slack-token': 'xoxb-test',
      'slack-api-url': `${receiver.url}/slack`,
      webhooks: JSON.stringify([
        { event: 'apply', kind: 'http', url: `${receiver.url}/apply` },
        { event: 'apply', kind: 'slack', channel: 'applies' },
      ]),
    },
  });
  await rig.forge.createTeam('ops', ['alice', 'bob']);
  const declared = ENGINES.map((dir) => ({ dir, terraform_distribution: dir }));
  repo = await rig.forge.createRepo({
    'atlantis.yaml': JSON.stringify({ version: 3, projects: declared }),
    ...code('opentofu'),
    ...code('terraform'),
  });
  await repo.push('main', { 'README.md': 'Now the server has heard of it.\n' });
  [alice, bob] = [await rig.planlock.signIn('alice'), await rig.planlock.signIn('bob')];
  for (const dir of ENGINES) projects[dir] = await WatchedProject.find(alice, dir);
}, 300_000);

afterAll(async () => {
  await rig.stop();
  receiver?.close();
  rmSync(world, { recursive: true });
});

async function carryOut(project: WatchedProject, fix, plan) {
  expect(await approve(bob, plan)).toMatchObject({ status: 'done' });
  expect(await click(alice, plan, 'apply')).toMatchObject({ status: 'done', messages: [] });
  expect(await project.endOf(fix)).toBe('applied');
}

describe.each(ENGINES)('with %s', (dir) => {
  it('applies what was merged but not applied, and says so beforehand', async () => {
    const project = projects[dir];
    const check = await project.check();

    const fix = await project.start(check, 'revert');

    expect(fix.warnings).toEqual([expect.stringMatching(/never applied, to `local_file.rules`/)]);
    await carryOut(project, fix, await project.planOf(fix));
    expect(contentOf(dir)).toBe('closed');
    expect(await project.checkAfter(check)).toMatchObject({ status: 'clean' });
  }, 300_000);

  it('reverts a change made by hand, once someone else has approved', async () => {
    const project = projects[dir];
    writeFileSync(fileOf(dir), 'open');
    const check = await project.check();
    expect(check.findings.items).toMatchObject([{ address: 'local_file.rules', cause: 'outside' }]);

    const fix = await project.start(check, 'revert');
    const plan = await project.planOf(fix);

    expect((await bob.get(`drift/fixes/${fix.id}`)).body.warnings).toEqual([]);
    expect(await approve(alice, plan)).toMatchObject({
      status: 'refused',
      messages: [expect.stringContaining('asked for this drift fix')],
    });
    const refused = await click(alice, plan, 'apply');
    expect(refused.status).toBe('refused');
    expect(refused.messages[0]).toMatch(/0 of 1 approval.*to approve it here/);
    expect(contentOf(dir)).toBe('open');
    expect((await bob.get('inbox?section=waiting')).body.items).toMatchObject([
      { kind: 'to-approve', pull: { id: fix.id, author: 'alice' } },
    ]);

    await carryOut(project, fix, plan);

    expect(contentOf(dir)).toBe('closed');
    expect((await bob.get('locks')).body.items).toEqual([]);
    expect((await bob.get('inbox?section=attention')).body.items).toEqual([]);
    expect(await project.checkAfter(check)).toMatchObject({ status: 'clean' });
  }, 300_000);

  it('records a change made by hand in the state, and leaves the object alone', async () => {
    const project = projects[dir];
    writeFileSync(fileOf(dir), 'open');
    const check = await project.check();

    const fix = await project.start(check, 'record');
    const plan = await project.planOf(fix);

    expect(plan).toMatchObject({ status: 'ready', counts: { add: 0, change: 0, destroy: 0 } });
    expect(plan.warnings.join()).not.toContain('apply status');
    expect((await click(alice, plan, 'apply')).status).toBe('refused');
    await carryOut(project, fix, plan);
    expect(contentOf(dir)).toBe('open');
    // The provider takes a changed file for a deleted one, which the state now knows.
    expect((await project.checkAfter(check)).counts).toMatchObject({ outside: 0, unapplied: 1 });
  }, 300_000);
});

it('is started only by a writer of an allowed team, for what the latest check found', async () => {
  const project = projects.opentofu;
  const earlier = await project.checkAfter();
  const check = await project.check();
  const refusal = async (api, { id }, kind = 'revert') => {
    const { status, body } = await api.post(`drift/checks/${id}/fixes`, { kind });
    return `${status} ${body.message}`;
  };
  const as = (user) => rig.planlock.signIn(user);

  expect(await refusal(await as('reader'), check)).toMatch(/^403 .*write access/);
  expect(await refusal(await as('outsider'), check)).toMatch(/^404/);
  expect(await refusal(await as('carol'), check)).toMatch(/^403 .*none of the teams/);
  expect(await refusal(rig.planlock.withApiSecret(), check)).toMatch(/^403/);
  expect(await refusal(alice, earlier)).toMatch(/^409 .*latest check/);
  expect(await refusal(alice, check, 'record')).toMatch(/^409 .*nothing to record/);
}, 300_000);

it('holds the lock against a pull, follows the branch, and waits its own turn', async () => {
  const project = projects.opentofu;
  const check = await project.checkAfter();
  const fix = await project.start(check, 'revert');
  const first = await project.planOf(fix);
  await approve(bob, first);
  expect((await alice.post(`drift/checks/${check.id}/fixes`, { kind: 'revert' })).status).toBe(409);

  const pull = await repo.openPull({ files: code('opentofu', 'ajar') });
  expect(await planned(pull)).toContain('Waiting for locks held by Drift fix 7.');
  await statusBecomes(pull, 'atlantis/plan', 'pending', /held by Drift fix 7;/);
  const { Locks } = await (await bob.browser.fetch(`${rig.planlock.url}/api/locks`)).json();
  expect(Locks).toMatchObject([{ PullID: '-7', PullURL: `${rig.planlock.url}/pulls/${fix.id}` }]);

  const headSha = await repo.push('main', { 'README.md': 'The branch has moved.\n' });
  const second = await project.planOf(fix, first);
  expect(second.headSha).toBe(headSha);
  expect((await bob.get(`plans/${second.id}/gate`)).body.approvals.approvers).toEqual(['bob']);
  expect((await bob.get(`drift/fixes/${fix.id}`)).body.warnings[1]).toContain('has moved on');

  await replyTo(pull, () => bob.post(`drift/fixes/${fix.id}/withdraw`), /^## Plan for/);
  expect(await project.endOf(fix)).toBe('withdrawn');
  expect((await click(alice, second, 'apply')).status).toBe('refused');

  const next = await project.start(await project.checkAfter(check), 'revert');
  const preview = await project.planOf(next);
  await approve(bob, preview);
  expect((await click(alice, preview, 'apply')).messages[0]).toContain(`#${pull.number} holds`);
  // The pull is applied and merged by itself, which leaves the fix nothing to do.
  await pull.approve('bob');
  await pull.comment('atlantis apply');
  expect(await project.endOf(next)).toBe('unchanged');
  expect(contentOf('opentofu')).toBe('ajar');
  await when(alice, `drift/projects/${project.id}`, ({ latest }) => latest.status === 'clean');
}, 300_000);

it('leads from the drift page through a revert to the audit log', async () => {
  writeFileSync(fileOf('opentofu'), 'open');
  // A fix's page may ask for its proposal a moment before there is one.
  const page = await rig.visit('alice', '/', { expectedErrors: /status of 404/ });
  await link(page.getByRole('navigation', { name: 'Main' }), 'Drift').click();
  await expectText(main(page), /terraform.*1 merged, not applied.*opentofu.*No drift/);
  await expectUsable(page);
  await link(page, 'opentofu').click();
  await button(page, 'Check now').click();

  await expectText(region(page, 'Findings'), /local_file.rules Changed outside/);
  await page.getByText('Accept it in the code').click();
  await expectText(region(page, 'Findings'), 'Delete resource "local_file" "rules" in the project');
  await expectText(region(page, 'History'), /Asked for by alice.*1 changed outside.*No drift/);
  await button(page, 'Revert').click();
  await expectUsable(page);
  await button(page, 'Make the plan').click();
  await expectText(heading(page), 'Drift fix 9: Revert the drift in opentofu');
  await link(page, 'Go to the plan').waitFor();
  await expectUsable(page);

  const other = await rig.visit('bob', '/');
  await expectText(region(other, 'Waiting for you'), 'Drift fix 9');
  await link(region(other, 'Waiting for you'), /^opentofu/).click();
  await expectText(main(other), /This plan makes the infrastructure match main.*Needs approval/);
  expect(await main(other).innerText()).not.toMatch(/#-|Open pull request|comment/);
  await expectUsable(other);
  for (const box of await region(other, 'Gate').getByRole('checkbox').all()) await box.check();
  await button(other, 'Approve').click();
  await button(other, 'Apply').click();
  await button(other, 'Apply this plan').click();
  await expectText(main(other), 'Apply of opentofu Applied');
  expect(contentOf('opentofu')).toBe('ajar');

  await expectText(main(page), /Drift fix 9: .* Applied .* ended/);
  await page.goto(page.url().replace('/drift/fixes/', '/pulls/'));
  await link(page.getByRole('navigation', { name: 'Breadcrumb' }), 'opentofu').click();
  await expectText(region(page, 'Findings'), 'The infrastructure matches the code.');
  await other.goto(`${rig.planlock.url}/audit`);
  await expectText(main(other), /fix\.end.*Drift fix 9/);
  expect(await main(other).innerText()).not.toContain('#-');
}, 300_000);

it('shows the edits for changed attributes', async () => {
  // No provider of the tests reports a changed attribute, so this finding is put into the reply.
  const known = (text) => ({ kind: 'known', text });
  const [closed, secret] = [known('"t3.small"'), { kind: 'sensitive' }];
  const attributes = [
    { path: 'instance_type', recorded: closed, actual: known('"t3.large"'), configured: closed },
    { path: 'tags.Token', recorded: secret, actual: secret, configured: secret },
  ];
  const page = await rig.visit('reader', '/drift');
  await page.route(/\/drift\/checks\/[\w-]+(\?|$)/, async (route) => {
    const json = await (await route.fetch()).json();
    const [real] = json.findings.items;
    const changed = { address: 'aws_instance.web', cause: 'outside', action: 'update', attributes };
    json.findings = { items: [{ ...real, ...changed }, real], next: null, total: 2 };
    await route.fulfill({ json });
  });
  await link(page, 'terraform').click();
  await page.getByText('Accept it in the code').click();
  await page.getByText('Ignore it from now on').click();

  await expectText(
    region(page, 'Findings'),
    /instance_type = "t3.large".*# set Token.*ignore_changes = \[instance_type, tags\["Token"\]\]/,
  );
  await expectText(region(page, 'Fix from here'), 'write access');
  expect(await button(page, 'Revert').isDisabled()).toBe(true);
  await expectUsable(page);
}, 300_000);

it('has told hooks and receivers of the fixes, and the forge nothing', async () => {
  await eventually(
    () => contentOf('hooks').includes('apply -9'),
    () => contentOf('hooks'),
  );
  expect(JSON.parse(receiver.at('/apply')[0].body)).toMatchObject({ DriftFix: 1, Success: true });
  expect(receiver.at('/slack/chat.postMessage')[0].body).toContain('|Drift fix 1 in acme/');

  const { calls } = rig.forge.api;
  expect(calls.filter(({ path }) => /\/-\d/.test(path))).toEqual([]);
  const events = await rig.planlock.server.auditEvents(repo.id);
  const ofFixes = events.filter(({ subject }) => subject.pull < 0);
  const commits = new Set(ofFixes.flatMap(({ subject }) => subject.commit ?? []));
  expect(commits.size).toBe(3);
  for (const sha of commits) expect(await repo.statuses(sha)).toEqual({});
  expect(ofFixes.filter(({ action }) => action === 'pull.automerge')).toEqual([]);
  expect(rig.planlock.server.log).not.toContain('"level":"error"');
}, 300_000);

it('expires, and gives its lock up', async () => {
  const flags = { 'plan-ttl': '5s', 'reconcile-interval': '1s' };
  await rig.planlock.server.restart({ flags });
  const project = projects.terraform;

  const fix = await project.start(await project.checkAfter(), 'revert');

  expect(await project.endOf(fix)).toBe('expired');
  expect((await bob.get('locks')).body.items).toEqual([]);
}, 300_000);
