import { hostname } from 'node:os';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { ENDPOINTS } from '#api/endpoints';
import { toUrlId } from '#server/common/url-ids';
import type { BrowserRig } from '../../support/browser/browser-rig.js';
import { heading, link, main, region } from '../../support/browser/controls.js';
import { expectText, expectUsable } from '../../support/browser/expectations.js';
import { Cluster } from '../../support/cluster/cluster.js';
import { ApiClient } from '../../support/console/api-client.js';
import { planned } from '../../support/e2e/conversation.js';
import { eventually } from '../../support/e2e/eventually.js';
import { Latch } from '../../support/e2e/latch.js';
import { API_SECRET } from '../../support/e2e/planlock-process.js';
import { valueProject } from '../../support/e2e/terraform.js';
import { startGithubRig } from '../../support/forge/index.js';

const WITH_SECRET = { 'x-atlantis-token': API_SECRET };

export function watchingWorkers(rig: BrowserRig) {
  it('names a run only to its readers, and a host only to an admin', async () => {
    const latch = await Latch.start();
    const repo = await rig.forge.createRepo();
    const pull = await repo.openPull({
      files: { 'held/main.tf': valueProject('one', latch.inPlan()) },
    });
    await latch.reached();

    const outsider = await rig.visit('outsider', '/workers');
    await expectText(
      main(outsider),
      /plan: 1 of \d+ busy.*1 run in repositories that you may not read/,
    );
    expect(await main(outsider).innerText()).not.toMatch(new RegExp(`held|${hostname()}`));

    const carol = await rig.visit('carol', '/');
    await link(carol, 'Workers').click();
    await expectText(
      region(carol, 'Servers'),
      new RegExp(`${hostname()} .*Leader.*opentofu \\d.*Live`),
    );
    expect(await carol.getByRole('alert').count()).toBe(0);
    await expectUsable(carol);
    await link(carol, 'Plan of held').click();
    await expectText(heading(carol), 'Plan run of held');
    latch.release();
    await planned(pull);
  });
}

export function scaledOut(rig: BrowserRig) {
  let forge;
  let cluster;
  let api;

  beforeAll(async () => {
    forge = await startGithubRig();
    cluster = new Cluster(forge, { servers: 1, workers: 0 });
    await cluster.start();
    api = new ApiClient(cluster.url, WITH_SECRET);
  });

  afterAll(async () => {
    await cluster?.destroy();
    await forge?.stop();
  });

  it('warns of a role without a live worker, and counts the runs that wait for one', async () => {
    const planWorker = await cluster.addWorker('plan');
    const pull = await (
      await forge.createRepo()
    ).openPull({ files: { 'app/main.tf': valueProject('one') } });
    await planned(pull);
    await pull.approve('bob');
    await pull.comment('atlantis apply');
    const page = await rig.visit(null, '/workers', { at: cluster.url });
    await page.setExtraHTTPHeaders(WITH_SECRET);
    await page.reload();

    await expectText(page.getByRole('alert'), /^No apply worker is live/);
    await expectText(
      main(page),
      /0 plan runs queued 1 live worker 1 apply run queued 0 live workers/,
    );
    await expectText(region(page, 'Plan workers'), /0 of \d+ busy Live/);
    await expectUsable(page);

    await planWorker.stop();
    await cluster.addWorker('apply');

    await expectText(region(page, 'Plan workers'), 'Left');
    await expectText(main(page), '0 apply runs queued 1 live worker');
    await expectText(page.getByRole('alert'), /^No plan worker is live(?!.*No apply worker)/);
  });

  it('answers every read on PostgreSQL, and bad input without a server error', async () => {
    const firstOf = async (list) => (await api.get(list)).body.items[0].id;
    const ids = {};
    for (const list of ['pulls', 'plans', 'runs', 'projects']) ids[list] = await firstOf(list);
    await eventually(
      async () => (await api.get(`projects/${ids.projects}/state/versions`)).body.items?.[0],
      () => 'The apply wrote no state.',
    );
    const bad = [
      'a\0b',
      toUrlId('a\0b'),
      '2147483648',
      '999999999',
      '99999999999999',
      '1e30',
      '-1',
    ];
    const reads = Object.values<any>(ENDPOINTS).filter(
      ({ method, permission }) => method === 'get' && permission !== 'account',
    );

    for (const { path, query } of reads) {
      const real = ids[path.split('/')[0]];
      const exists = Boolean(real) || !path.includes(':id');
      const get = (id, more = {}, version = '1') => {
        const search = new URLSearchParams({
          ...(path === 'inbox' && { section: 'attention' }),
          ...more,
        });
        const filled = path
          .replace(':id', encodeURIComponent(id))
          .replace(':version', encodeURIComponent(version));
        return api.get(`${filled}?${search}`);
      };
      expect.soft((await get(real)).status, path).toBe(exists ? 200 : 404);
      for (const version of path.includes(':version') ? bad : [])
        expect
          .soft([400, 404], `${path} ${version}`)
          .toContain((await get(real, {}, version)).status);
      for (const id of path.includes(':id') ? bad : [])
        expect.soft([400, 404], `${path} ${id}`).toContain((await get(id)).status);
      for (const value of bad) {
        for (const name of Object.keys(query?.shape ?? {})) {
          const { status } = await get(real, { [name]: value });
          expect.soft([exists ? 200 : 404, 400], `${path}?${name}=${value}`).toContain(status);
        }
      }
    }
  });
}
