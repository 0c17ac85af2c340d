import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { planned } from '../support/e2e/conversation.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';

const MB = 1_000_000;

it('keeps one copy of a 200 MB repository for 30 open pulls, and no checkout', async () => {
  const rig = await startGithubRig();
  const server = new PlanlockProcess(rig);
  onTestFinished(async () => {
    await server.destroy();
    await rig.stop();
  });
  await server.start();
  const assets = Array.from({ length: 20 }, (_, at) => [`assets/${at}`, randomBytes(10 * MB)]);
  const repo = await rig.createRepo(Object.fromEntries(assets));

  for (let index = 0; index < 30; index++) {
    const pull = await repo.openPull({ files: { [`p${index}/main.tf`]: valueProject('one') } });
    expect(await planned(pull)).toContain('1 to add');
  }

  const used = parseInt(execFileSync('du', ['-sk', server.dataDir], { encoding: 'utf8' })) * 1024;
  expect(used).toBeGreaterThan(200 * MB);
  expect(used).toBeLessThan(230 * MB);
  expect(readdirSync(join(server.dataDir, 'mirrors'))).toHaveLength(1);
  expect(readdirSync(join(server.dataDir, 'work'))).toEqual([]);
}, 900_000);
