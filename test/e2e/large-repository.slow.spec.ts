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
  // Git would look for deltas for minutes. The forge keeps a push of over 100 objects packed as it is.
  const assets = Array.from({ length: 200 }, (_, at) => [`assets/${at}`, randomBytes(MB)]);
  const files = { ...Object.fromEntries(assets), '.gitattributes': 'assets/* -delta\n' };
  const repo = await rig.createRepo(files);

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
