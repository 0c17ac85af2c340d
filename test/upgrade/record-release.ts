// Run by remake.js.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { expect, it, onTestFinished } from 'vitest';
import { planned } from '../support/e2e/conversation.js';
import { applied } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { headlines } from '../support/e2e/tally.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { fixtureOf } from './releases.js';
import { configKeysOf, flagsOf, SURFACE_DIR } from './surface.js';

const { RELEASE_COMMIT, RELEASE_CHECKOUT } = process.env;

it("records the release's data dir, whose approved plan today's server then applies", async () => {
  const rig = await startGithubRig();
  onTestFinished(() => rig.stop());
  const released = await import(join(RELEASE_CHECKOUT, 'test/support/e2e/planlock-process.ts'));
  const old = new released.PlanlockProcess(rig);
  onTestFinished(() => old.destroy());
  await old.start();

  const repo = await rig.createRepo();
  const first = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
  await planned(first);
  await first.approve('bob');
  await applied(first);
  await first.merge();
  await headlines(first);
  const second = await repo.openPull({ files: { 'app/main.tf': valueProject('two') } });
  await planned(second);
  await second.approve('bob');
  await headlines(second);
  expect(await old.stop()).toBe(0);

  const file = fixtureOf(RELEASE_COMMIT);
  const kept = ['planlock.db', 'encryption.key', 'artifacts'];
  await create({ file, cwd: old.dataDir, gzip: true, portable: true }, kept);

  const today = new PlanlockProcess(rig, { flags: { 'data-dir': old.dataDir } });
  onTestFinished(() => today.destroy());
  await today.start();
  await applied(second);
  const events = await today.auditEvents(repo.id);
  expect(events.filter(({ action }) => action === 'plan.request')).toHaveLength(2);
});

it("records the release's flags, configuration keys and OpenAPI document", async () => {
  const { openApiDocument } = await import(join(RELEASE_CHECKOUT, 'dist/libs/api/src/openapi.js'));
  const surface = {
    'flags.txt': (await flagsOf(RELEASE_CHECKOUT)).join('\n'),
    'config-keys.txt': configKeysOf(RELEASE_CHECKOUT).join('\n'),
    'openapi.json': JSON.stringify(openApiDocument(), null, 1),
  };
  for (const [name, text] of Object.entries(surface)) {
    expect(text.length).toBeGreaterThan(1000);
    writeFileSync(join(SURFACE_DIR, name), `${text}\n`);
  }
});
