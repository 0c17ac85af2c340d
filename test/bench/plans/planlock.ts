import { onTestFinished } from 'vitest';
import { PlanlockProcess } from '../../support/e2e/planlock-process.js';
import { startGithubRig, type Files } from '../../support/forge/index.js';
import { Served } from './contender.js';

/** With its defaults: the sandbox, sealing, the audit log and the review, and managed state too. */
export async function startPlanlock(files: Files): Promise<Served> {
  const rig = await startGithubRig();
  const server = new PlanlockProcess(rig, { flags: { 'default-tf-distribution': 'terraform' } });
  onTestFinished(async () => {
    await server.destroy();
    await rig.stop();
  });
  await server.start();
  return new Served(rig, await rig.createRepo(files), server.dataDir);
}
