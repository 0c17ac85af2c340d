import { expect, it, onTestFinished } from 'vitest';
import { planned, replanned } from '../support/e2e/conversation.js';
import { auditOf } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

it('audits no carry-over of an approval that does not count', async () => {
  const rig = await startGiteaRig();
  onTestFinished(() => rig.stop());
  const server = await new PlanlockProcess(rig).start();
  onTestFinished(() => server.destroy());
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
  await planned(pull);
  await pull.approve('reader');

  await replanned(pull, () => pull.comment('atlantis plan'));

  expect(await auditOf(server, pull, 'approval.carry-over')).toEqual([]);
});
