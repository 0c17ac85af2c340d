import { setTimeout as sleep } from 'node:timers/promises';
import { resourceRunning } from '../support/browser/pulls.js';
import type { ConsoleServer } from '../support/console/console-server.js';
import { planned } from '../support/e2e/conversation.js';
import type { ForgeRig } from '../support/forge/index.js';

const MODULES = 50;
const MOST_SECONDS = 1800;

/** For what takes longer than a test would wait. */
export async function patiently<T>(what: string, probe: () => Promise<T>): Promise<T> {
  for (let second = 0; second < MOST_SECONDS; second++) {
    const found = await probe();
    if (found) return found;
    await sleep(1000);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

async function finishedRun(planlock: ConsoleServer, repo: string, phase: string) {
  return patiently(`the ${phase} run`, async () => {
    const { body } = await planlock.withApiSecret().get(`runs?repo=${repo}&phase=${phase}`);
    return body.items.find(({ status }) => status === 'finished');
  });
}

/** Returns the address of its page. */
export async function planOf(resources: number, forge: ForgeRig, planlock: ConsoleServer) {
  const calls = Array.from(
    { length: MODULES },
    (_, n) => `module "service_${n}" {\n  source = "../modules/service"\n}\n`,
  );
  const service = `resource "terraform_data" "node" {
  count = ${resources / MODULES}
  input = { name = "node-\${count.index}", size = "large", zone = "eu-1a", tags = ["a", "b"] }
}\n`;
  const repo = await forge.createRepo({ 'modules/service/main.tf': service });
  await repo.openPull({ files: { 'fleet/main.tf': calls.join('') } });
  const { plan } = await finishedRun(planlock, repo.id, 'plan');
  if (plan.counts?.add !== resources) throw new Error(`Planned: ${JSON.stringify(plan)}`);
  return `${planlock.url}/plans/${plan.id}`;
}

/** Returns the address of its page. */
export async function applyPrinting(lines: number, forge: ForgeRig, planlock: ConsoleServer) {
  const print = `seq -f 'line %.0f of a script that has a great deal to say' ${lines}`;
  const repo = await forge.createRepo();
  const pull = await repo.openPull({ files: { 'noisy/main.tf': resourceRunning('noisy', print) } });
  await planned(pull);
  await pull.approve();
  await pull.comment('atlantis apply');
  const { id } = await finishedRun(planlock, repo.id, 'apply');
  const { body } = await planlock.withApiSecret().get(`runs/${id}/log?limit=1`);
  if (!(body.total >= lines)) throw new Error(`The log has ${body.total} lines.`);
  return `${planlock.url}/runs/${id}`;
}
