import { afterAll, beforeAll, expect, it } from 'vitest';
import { ask, planned, replanned } from '../support/e2e/conversation.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { startGiteaRig } from '../support/forge/index.js';

const RUNS_CODE = `resource "terraform_data" "job" {
  input = "@everyone"
  provisioner "local-exec" { command = "true" }
}
`;

let rig;
let server;

beforeAll(async () => {
  rig = await startGiteaRig();
  const rules = [{ dir: '**', hazards: { 'runs-code': 'accept' } }];
  const repos = [{ id: '/.*/', managed_state: true, rules }];
  server = await new PlanlockProcess(rig, { repos: JSON.stringify({ repos }) }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

it('asks for a hazard to be accepted, but not again once that carries over', async () => {
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { 'app/main.tf': RUNS_CODE } });

  const first = await planned(pull);
  await ask(pull, 'atlantis approve --accept runs-code', 'bob');
  const second = await replanned(pull, () => pull.comment('atlantis plan'));

  expect(first).toMatch(/\*\*Next:\*\* .*`atlantis approve --accept runs-code`/);
  expect(second).toContain('**`runs-code`** (accept)');
  expect(second).not.toContain('--accept');
  expect(second).toContain('**Next:** comment `atlantis apply`.');
});
