import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { botSays, planned, statusBecomes } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { audited, headlines } from '../support/e2e/tally.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';

let rig;
let server;

beforeAll(async () => {
  rig = await startGithubRig();
  server = await new PlanlockProcess(rig).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

async function applyingPull() {
  const applies = await Latch.start();
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { 'app/main.tf': applies.inApply() } });
  await planned(pull);
  await pull.approve();
  await pull.comment('atlantis apply');
  await statusBecomes(pull, 'atlantis/apply: app/default', 'pending', /in progress/);
  return { pull, applies };
}

const merge = (pull) => pull.merge();
const push = (pull) => pull.push({ 'app/more.tf': valueProject('unreviewed') });

describe.concurrent('a pull that moves on while its apply runs', () => {
  it.each([
    { event: 'merge', act: merge },
    { event: 'push', act: push },
  ])('gets the result as a status, though a $event takes effect first', async ({ event, act }) => {
    const { pull, applies } = await applyingPull();
    const appliedHead = await pull.head();
    await act(pull);
    const outage = { path: new RegExp(`/${pull.repo.name}/statuses/`), times: Infinity };
    rig.api.fail(outage);

    applies.release();
    await eventually(
      async () => (await audited(server, pull, new RegExp(`^pull.${event}$`))).length > 0,
      () => `The ${event} took no effect.`,
    );
    outage.times = 0;

    expect((await headlines(pull))[1]).toBe('## Applied 1 of 1 project');
    expect((await pull.repo.statuses(appliedHead))['atlantis/apply'].state).toBe('success');
  });

  it.each([
    { event: 'merge', act: merge },
    { event: 'push', act: push },
    { event: 'close', act: (pull) => pull.close() },
  ])('is not told to merge after a $event', async ({ act }) => {
    const { pull, applies } = await applyingPull();
    await act(pull);
    await headlines(pull);

    applies.release();

    expect(await botSays(pull, /^## Applied 1/)).not.toContain('merge this pull');
  });
});
