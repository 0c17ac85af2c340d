import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { ApiClient } from '../support/console/api-client.js';
import { consentAtGitea } from '../support/console/gitea-consent.js';
import { HttpBrowser, locationOf } from '../support/console/http-browser.js';
import { NOTHING, ROOT, startDemo } from '../support/e2e/demo-process.js';
import { eventually } from '../support/e2e/eventually.js';
import { tools } from '../support/tools.js';

const BROKEN_BWRAP = `[ "$1" = --version ] && echo bubblewrap 0.11.0 && exit
echo 'bwrap: No permissions to create a new namespace' >&2; exit 1`;

/** Fills in Gitea's own form, and returns the page that it leads to. */
async function signIn(url, user, password) {
  const cookies = new Map();
  const visit = async (address, form?) => {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const post = form && { method: 'POST', body: new URLSearchParams(form) };
    const reply = await fetch(address, { ...post, headers: { cookie }, redirect: 'manual' });
    for (const line of reply.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      cookies.set(name, value);
    }
    const page = await reply.text();
    const next = reply.headers.get('location');
    return next ? visit(new URL(next, address).href) : { address, page };
  };
  const token = /name="_csrf" value="([^"]*)"/.exec((await visit(url)).page)?.[1] ?? '';
  return visit(url, { _csrf: token, user_name: user, password });
}

it('says when it has no sandbox, and fails when a step does not happen', async () => {
  const tofu = `[ "$1" = apply ] && echo 'The cloud is on fire.' && exit 1\nexec '${tools.tofu}' "$@"`;
  const demo = startDemo(['--auto'], { scripts: { bwrap: BROKEN_BWRAP, tofu } });

  expect(await demo.exitCode, demo.output).toBe(1);

  expect(demo.output).toMatch(/No permissions to create.*\nSo the demo uses --sandbox=none/);
  expect(demo.output).toMatch(/\n5\. .*\n\nThe demo failed\..*Applied 3 of 3[^]*cloud is on fire/);
  expect(demo.output).toContain("The server's log ends with:");
  expect(demo.leftOver()).toEqual(NOTHING);
});

it('prints logins, links and commands that work, and cleans up at Ctrl-C', async () => {
  const demo = startDemo([]);
  await demo.prints(/Press Ctrl-C/);
  const printed = (label) => new RegExp(`^  ${label} +(\\S+)`, 'm').exec(demo.output)[1];

  for (const user of ['alice', 'bob']) {
    const password = printed(`\\w+ +${user} +password`);
    const { address, page } = await signIn(printed('Sign in'), user, password);
    expect(address).toBe(printed('Pull request'));
    expect(page).toContain('Plan: 3 to add, 0 to change, 0 to destroy.');
  }
  const browser = new HttpBrowser();
  const consoleUrl = printed('Console').replace(/\/$/, '');
  const bob = { name: 'bob', password: printed('Reviewer +bob +password') };
  await browser.fetch(
    await consentAtGitea(locationOf(await browser.fetch(`${consoleUrl}/auth/gitea`)), bob),
  );
  const api = await ApiClient.ofSession(consoleUrl, browser);
  const { plan } = (await api.get('inbox?section=waiting')).body.items.find(
    ({ project }) => project.dir === 'network',
  );
  await api.post(`plans/${plan.id}/approve`);
  await api.post(`plans/${plan.id}/apply`);
  const outcome = await eventually(
    async () => (await api.get(`plans/${plan.id}`)).body.applyOutcome,
    () => 'It was never applied.',
  );
  expect(outcome).toBe('applied');
  expect((await api.get('audit?action=apply.finish')).body.items).toHaveLength(1);
  const driftPath = /(drift\/projects\/\S+)/.exec(demo.output)[1];
  expect((await api.get(driftPath)).body.latest.counts).toMatchObject({ unapplied: 1 });
  const commands = demo.output.match(/node \S+ audit .*/g).join(' && ');
  const options = { cwd: ROOT, env: { PATH: demo.path } };
  const { stdout } = await promisify(execFile)('sh', ['-c', commands], options);
  expect(stdout).toMatch(/^Valid: \d+ events/);
  expect(readFileSync(printed('Server log'), 'utf8')).not.toMatch(/"level":"(warn|error)"/);

  demo.pressCtrlC();

  expect(await demo.exitCode, demo.output).toBe(0);
  expect(demo.leftOver()).toEqual(NOTHING);
});

it('cleans up when it is stopped halfway through its set-up', async () => {
  const demo = startDemo(['--auto']);
  await demo.prints(/Starting Gitea/);

  demo.terminate();

  expect(await demo.exitCode, demo.output).toBe(143);
  expect(demo.leftOver()).toEqual(NOTHING);
});
