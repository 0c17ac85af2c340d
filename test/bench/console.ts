import { rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { afterAll, expect, it } from 'vitest';
import { BrowserRig } from '../support/browser/browser-rig.js';
import { AUDIT_QUERIES } from './audit-queries.js';
import { seedAudit } from './audit-seed.js';
import { applyPrinting, patiently, planOf } from './large-runs.js';
import { longestWaitDuring, sample, timed, timeToContent } from './measure.js';

const rig = new BrowserRig();
afterAll(() => rig.stop());

const ms = (value?: number) =>
  value === undefined ? '' : `${Math.round(value).toLocaleString('en')} ms`;
const row = (name, { first, median }: { first: number; median?: number }) =>
  console.log(`| ${name} | ${ms(first)} | ${ms(median)} |`);
const load = () => console.log(`Load average over the last minute: ${loadavg()[0].toFixed(1)}`);

it('measures the console with a large plan, log and audit log', async () => {
  await rig.start({ flags: { 'web-auditors': 'carol' } });
  const { forge, planlock } = rig;
  await planlock.server.stop();
  rmSync(planlock.server.dataDir, { recursive: true });
  console.log(
    'Writing 1,000,000 audit events, planning 5,000 resources, printing 100,000 lines...',
  );
  const { migrationMs } = await seedAudit(planlock.server.dataDir, 1_000_000);
  await planlock.server.start();
  const planUrl = await planOf(5000, forge, planlock);
  const runUrl = await applyPrinting(100_000, forge, planlock);
  // So that each first figure is from a server that has nothing in memory.
  await planlock.server.restart();

  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`${cpus()[0].model}, ${availableParallelism()} cores, ${memory}`);
  console.log(`Node.js ${process.versions.node}, Chromium ${rig.browser.version()}`);
  load();
  console.log('| What | First | Median of 5 more |');
  await measurePage('the inbox, for comparison', `${planlock.url}/`, 'main .row-link');
  await measurePage('plan: first resources', planUrl, '.resource');
  await measurePage('plan: raw output', `${planUrl}?tab=output`, '[data-line]');
  await measurePage('log: first lines', runUrl, '[data-line]');
  await measureSearches(planUrl, runUrl);
  await measureAudit();
  row('indexing the events of an earlier release', { first: migrationMs });
  load();

  expect((await planlock.withApiSecret().get('audit/chain')).body.status).toBe('valid');
});

async function measurePage(name, url, selector) {
  row(name, await sample(() => timeToContent(rig, url, selector)));
}

async function measureSearches(planUrl, runUrl) {
  const context = await rig.newContext('carol');
  const page = await context.newPage();
  const shown = (text) =>
    page.waitForFunction((wanted) => document.body.textContent.includes(wanted), text);
  const search = (label, text, found) =>
    timed(() =>
      page
        .getByLabel(label)
        .fill(text)
        .then(() => shown(found)),
    );
  let n = 0;

  await page.goto(planUrl);
  await page.locator('.resource').first().waitFor();
  const address = () => `module.service_9.terraform_data.node[${++n}]`;
  row('plan: a search', await sample((text = address()) => search('Search resources', text, text)));

  const loadAll = () => page.goto(runUrl).then(() => page.getByText(/^100,\d+ lines$/).waitFor());
  row('log: every line loaded', await sample(() => timed(loadAll)));
  const line = () => `line ${99_000 + ++n} of`;
  row('log: a search', await sample((text = line()) => search('Search the log', text, text)));
  await context.close();
}

async function measureAudit() {
  const api = rig.planlock.withApiSecret();
  const get = async (path) => {
    const { status, text, body } = await api.get(path);
    if (status !== 200) throw new Error(`${path}: ${text}`);
    return body;
  };
  const waitDuring = async (work) => ({
    first: await longestWaitDuring(work, () => get('freeze')),
  });
  const askAll = async () => {
    for (const path of Object.values(AUDIT_QUERIES)) await get(path);
  };

  for (const [name, path] of Object.entries(AUDIT_QUERIES)) {
    row(`API: ${name}`, await sample(() => timed(() => get(path))));
  }
  row('longest wait of another request during those', await waitDuring(askAll()));

  // The page starts the chain check, which goes on during all that follows.
  const started = performance.now();
  await measurePage('audit: first events', `${rig.planlock.url}/audit`, 'tr.event');
  await measurePage(
    'audit: all five filters',
    `${rig.planlock.url}/${AUDIT_QUERIES['all five filters']}`,
    'tr.event',
  );
  await patiently('the chain check', async () => (await get('audit/chain')).status !== 'verifying');
  row('checking the whole chain', { first: performance.now() - started });
}
