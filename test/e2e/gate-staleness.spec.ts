import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  botSays,
  planned,
  replanned,
  replyTo,
  statusBecomes,
} from '../support/e2e/conversation.js';
import {
  applied,
  apply,
  auditOf,
  blockersIn,
  holdAtClaim,
  refusal,
  refusalAtClaim,
  SIDE_BY_SIDE,
  starting,
} from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const PLANNED_AGAIN = /^## Plan for.*\n\nPlanned again/;
const DEPENDENT_PROJECTS = JSON.stringify({
  version: 3,
  projects: [
    { name: 'net', dir: 'net' },
    { name: 'app', dir: 'app', depends_on: ['net'] },
  ],
});
const EXTRA = 'resource "terraform_data" "extra" {}\n';

let rig;
let server;

beforeAll(async () => {
  rig = await startGiteaRig();
  const repos = [{ id: '/.*/', managed_state: true, apply_requirements: [] }];
  server = await new PlanlockProcess(rig, { repos: JSON.stringify({ repos }) }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

async function plannedPull(base?) {
  const repo = await rig.createRepo(base);
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
  await planned(pull);
  return pull;
}

/** Also waits for the plan that follows the refusal by itself. */
async function overtaken(pull, change) {
  let reasons;
  const plan = await replanned(pull, async () => {
    reasons = await refusalAtClaim(rig, server, pull, change);
  });
  return { reasons, plan };
}

describe.concurrent('a plan that is overtaken on its way to a worker', SIDE_BY_SIDE, () => {
  it('by a push or a retarget is refused, and the next one is not applied unasked', async () => {
    const pull = await plannedPull();
    await pull.repo.push('feature', { 'notes.md': 'A feature.\n' });
    const before = await pull.head();

    const pushed = await overtaken(pull, () => pull.push({ 'app/main.tf': valueProject('two') }));
    expect(pushed.reasons).toEqual([
      starting(
        `**Stale.** The plan is for \`${before.slice(0, 10)}\`, but the head is now \`${(await pull.head()).slice(0, 10)}\`.`,
      ),
    ]);
    expect(pushed.plan).toContain('"two"');

    const retargeted = await overtaken(pull, async () => {
      await pull.retarget('feature');
      await pull.retarget('main');
    });
    expect(retargeted.reasons).toEqual([
      starting('**Stale.** The pull was retargeted or closed after this plan.'),
    ]);

    expect(await auditOf(server, pull, 'apply.finish')).toEqual([]);
    await applied(pull);
  });

  it('by a newer plan is refused', async () => {
    const pull = await plannedPull();
    const claim = await holdAtClaim(rig, server, pull, 'access');
    await replanned(pull, () => pull.comment('atlantis plan'));

    expect(blockersIn(await replyTo(pull, async () => claim.release()))).toEqual([
      starting('**Not ready.** The plan was replaced by a newer one.'),
    ]);
    await applied(pull);
  });

  it('by the base is refused only if its inputs changed', async () => {
    const pull = await plannedPull();

    const { reasons, plan } = await overtaken(pull, () =>
      pull.repo.push('main', { 'app/extra.tf': EXTRA }),
    );
    expect(reasons).toEqual([
      starting("**Stale.** The base branch has changed this project's inputs."),
    ]);
    expect(plan).toContain('Planned again because the base branch changed its inputs.');

    await pull.repo.push('main', { 'other/main.tf': EXTRA });
    expect(await applied(pull)).toContain('`terraform_data.extra`');
    expect(await auditOf(server, pull, 'plan.request')).toHaveLength(2);
  });

  it("by another pull's apply of a dependency is refused", async () => {
    const app = await plannedPull({
      'atlantis.yaml': DEPENDENT_PROJECTS,
      'net/main.tf': valueProject('old'),
    });
    const net = await app.repo.openPull({ files: { 'net/main.tf': valueProject('new') } });
    await planned(net);

    const { reasons, plan } = await overtaken(app, () => applied(net));
    expect(reasons).toEqual([
      starting('**Stale.** It depends on `net`, which was applied after this plan.'),
    ]);
    expect(plan).toContain('Planned again because a project that it depends on was applied.');
    await applied(app);
  });
});

describe.concurrent('a project that depends on another in its pull', SIDE_BY_SIDE, () => {
  it('waits for it, and is planned again before it can be applied', async () => {
    const repo = await rig.createRepo({ 'atlantis.yaml': DEPENDENT_PROJECTS });
    const pull = await repo.openPull({
      files: { 'net/main.tf': valueProject('net'), 'app/main.tf': valueProject('app') },
    });
    await planned(pull);
    const pending = '**Not ready.** It depends on `net`, which is not applied yet.';

    expect(await refusal(pull, '-p app')).toEqual([starting(pending)]);
    const report = await apply(pull);
    expect(report).toMatch(/^## Applied 1 of 2 projects/);
    expect(report).toContain(
      '### `app`\n\n**Not applied yet.** It depends on what was just applied.',
    );
    expect(report).toContain('**Next:** `app` comes later.');

    expect(await botSays(pull, PLANNED_AGAIN)).toContain('### `app`');
    await applied(pull);
    await statusBecomes(pull, 'atlantis/apply', 'success', /^2\/2 projects applied/);
  });
});
