import { beforeAll, expect, it, onTestFinished } from 'vitest';
import type { BrowserRig } from '../../support/browser/browser-rig.js';
import { button, link, main } from '../../support/browser/controls.js';
import { expectSoon, expectText, expectUsable } from '../../support/browser/expectations.js';
import { linkIn, plannedPull, resourceRunning } from '../../support/browser/pulls.js';
import { watchForTrouble } from '../../support/browser/watch.js';
import {
  approveAndApply,
  ask,
  planned,
  replanned,
  replyTo,
} from '../../support/e2e/conversation.js';
import { valueProject } from '../../support/e2e/terraform.js';

const markup = (where) => `<img data-injected src=x onerror=alert(1)><b data-injected>${where}</b>`;
const [TITLE, VALUE, LOGGED, TOKEN] = ['title', 'value', 'log', 'token'].map(markup);
const BRANCH = '<b/data-injected>branch</b>';
/** With nowhere to break a line. */
const LONG = 'long'.repeat(25);
const DIR = `pages-${LONG}`;

/** A project that was applied, whose next plan destroys and is approved, with a pull waiting. */
async function furnish(rig: BrowserRig) {
  const file = `${DIR}/main.tf`;
  const noisy = resourceRunning(LONG, `echo '${LOGGED}'`);
  const { repo, pull } = await plannedPull(
    rig.forge,
    { [file]: valueProject(LONG, noisy) },
    BRANCH,
  );
  await rig.forge.driver.users.alice.editPull(repo.name, pull.number, {
    title: `${TITLE} ${LONG}`,
  });
  const run = linkIn(await approveAndApply(pull), 'runs');
  const plan = linkIn(
    await replanned(pull, () => pull.push({ [file]: valueProject(VALUE) })),
    'plans',
  );
  await ask(pull, 'atlantis approve', 'bob');
  const waiting = await repo.openPull({ files: { [file]: valueProject('two') } });
  const preview = linkIn(await planned(waiting), 'plans');
  const broken = await repo.openPull({
    files: {
      'broken/main.tf': `resource "terraform_data" "x" {\n  input = file("${LOGGED}")\n}\n`,
    },
  });
  const failed = linkIn(await planned(broken), 'plans');
  const { body } = await rig.planlock.withApiSecret().get(new URL(plan).pathname);
  return {
    plan,
    preview,
    failed,
    run,
    story: run.replace('/runs/', '/audit/applies/'),
    pull: `/pulls/${encodeURIComponent(body.pull.id)}`,
    project: `/projects/${encodeURIComponent(body.projectId)}`,
  };
}

async function abandonAnApply(rig: BrowserRig) {
  const { pull } = await plannedPull(rig.forge, { 'abandoned/main.tf': valueProject('one') });
  await approveAndApply(pull);
  await replyTo(pull, () => pull.close());
}

const click = (name) => (page) => button(page, name).first().click();
const tab = (name) => (page) => page.getByRole('tab', { name }).click();

async function makeToken(page) {
  await page.getByLabel('Name').fill(TOKEN);
  await button(page, 'Create token').click();
}

/** `at` is a path, or names one that `furnish` gives. */
const PAGES = [
  { name: 'the inbox', at: '/', shows: [TITLE, 'Applied, not merged', 'Open pull requests'] },
  { name: 'a pull', at: 'pull', shows: [TITLE, BRANCH, 'Plan history'] },
  { name: 'a plan', at: 'plan', shows: [TITLE, VALUE, 'Ready to apply', 'will be destroyed'] },
  { name: 'its comparison', at: 'plan', act: tab('Since previous plan'), shows: ['It differs in'] },
  { name: 'its raw output', at: 'plan', act: tab('Raw output'), shows: [VALUE, 'Plan: 0 to add'] },
  { name: 'its details', at: 'plan', act: tab('Details'), shows: [BRANCH] },
  { name: 'its confirmation', at: 'plan', act: click('Apply'), shows: ['Apply and destroy'] },
  { name: 'a preview', at: 'preview', shows: ['This is a preview', 'Blocked by'] },
  { name: 'a failed plan', at: 'failed', shows: ['Plan failed', LOGGED] },
  { name: 'a run', at: 'run', shows: [TITLE, `(local-exec): ${LOGGED}`, '2 of 2 done'] },
  { name: 'the projects', at: '/projects', shows: [DIR] },
  { name: 'a project', at: 'project', shows: [DIR, TITLE] },
  { name: 'drift without a schedule', at: '/drift', shows: ['No project is checked for drift'] },
  { name: 'the locks', at: '/locks', shows: [TITLE, 'waiting'] },
  { name: 'asking for a reason', at: '/locks', act: click(`Unlock ${DIR}`), shows: ['Reason'] },
  {
    name: 'the audit log',
    at: '/audit',
    act: click(/^Details of event/),
    shows: ['The chain is intact', 'Hash', DIR],
  },
  { name: 'a story', at: 'story', shows: ['Applied by alice'] },
  { name: 'the account', at: '/account', act: makeToken, shows: [TOKEN, 'Copy your token now'] },
  { name: 'an unknown address', at: '/nowhere', shows: ['Page not found'] },
];

export function everyPage(rig: BrowserRig) {
  let paths;

  beforeAll(async () => {
    [paths] = await Promise.all([furnish(rig), abandonAnApply(rig)]);
  }, 600_000);

  it.each(PAGES)(
    '$name: markup is text; axe and a phone find no fault',
    async ({ at, act, shows }) => {
      const page = await rig.visit('carol', paths[at] ?? at);

      await act?.(page);

      for (const text of shows) await expectText(page.locator('body'), text);
      expect(await page.locator('[data-injected]').count()).toBe(0);
      await expectUsable(page);
    },
  );

  it('runs no script that gets into a page, and these tests would notice one', async () => {
    const context = await rig.newContext('bob');
    onTestFinished(() => context.close());
    const trouble = await watchForTrouble(context, rig.planlock.url);
    const page = await context.newPage();
    await page.goto(rig.planlock.url);

    await page.evaluate(() => {
      document.body.append(
        Object.assign(document.createElement('script'), { text: 'window.ran = 1' }),
      );
    });

    await expectSoon(
      () => trouble,
      expect.arrayContaining([expect.stringContaining('CSP violation: script-src')]),
    );
    expect(await page.evaluate(() => 'ran' in window)).toBe(false);
  });

  it('says when it cannot load, and recovers with the network', async () => {
    const page = await rig.visit('bob', '/nowhere', {
      expectedErrors: /ERR_INTERNET_DISCONNECTED/,
    });
    await expectText(main(page), 'Page not found');
    await page.context().setOffline(true);

    await link(page, 'Projects').click();

    await expectText(page.getByRole('alert'), 'Cannot load the projects');
    await expectUsable(page);
    await page.context().setOffline(false);
    await expectText(main(page), DIR);
  });

  it('shows nothing of a repository to someone who may not read it', async () => {
    const page = await rig.visit('outsider', paths.plan, { expectedErrors: /status of 404/ });
    await expectText(main(page), 'Not found');

    await link(page, 'Inbox').click();

    await expectText(main(page), /No plan waits for you.*Open a pull request that changes/);
    await expectUsable(page);
  });
}
