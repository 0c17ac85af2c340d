import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { botSays, planned, replanned, replyTo } from '../support/e2e/conversation.js';
import {
  applied,
  apply,
  backendRule,
  refusal,
  SIDE_BY_SIDE,
  starting,
} from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';
import { StateBackend } from '../support/state-backend.js';

const CODE = valueProject('one');
const KILLS_ENGINE = `resource "terraform_data" "fatal" {
  provisioner "local-exec" {
    command = "kill -9 $PPID"
  }
}
`;

let rig, server, backend;

beforeAll(async () => {
  [rig, backend] = await Promise.all([startGiteaRig(), StateBackend.start()]);
  const rules = [backendRule(backend), { dir: 'prod/**', network: { allow: ['example.com'] } }];
  const repos = [{ id: '/.*/', apply_requirements: [], managed_state: true, rules }];
  server = await new PlanlockProcess(rig, { repos: JSON.stringify({ repos }) }).start();
});

afterAll(async () => {
  await server?.destroy();
  await Promise.all([rig?.stop(), backend?.close()]);
});

/** A pull that renames a directory which has a managed state, and its plan. */
async function renaming(from: string, to: string) {
  const repo = await rig.createRepo();
  const first = await repo.openPull({ files: { [`${from}/main.tf`]: CODE } });
  await planned(first);
  await applied(first);
  await first.merge();
  const pull = await repo.openPull({ files: { [from]: null, [`${to}/main.tf`]: CODE } });
  return { repo, pull, plan: await planned(pull) };
}

const accept = (pull) => replyTo(pull, () => pull.comment('atlantis approve --accept state-moved'));

describe.concurrent('a renamed directory', SIDE_BY_SIDE, () => {
  it('is not handed a state that other rules guard', async () => {
    const { plan } = await renaming('prod/app', 'dev/app');

    expect(plan).toMatch(/### `dev\/app`[^#]*1 to add/);
    expect(plan).toContain('is under the same rules');
  });

  it('leaves an unresolved apply to the old name too', async () => {
    const { repo, pull } = await renaming('app', 'shop');
    await replanned(pull, () => pull.push({ 'shop/fatal.tf': KILLS_ENGINE }));
    await accept(pull);
    expect(await apply(pull)).toContain('Outcome unknown');
    await replyTo(pull, () => pull.close());

    const next = await repo.openPull({ files: { 'app/main.tf': valueProject('two') } });
    await planned(next);

    expect(await refusal(next)).toContainEqual(
      expect.stringMatching(/^\*\*Unresolved.*`atlantis resolve -d shop`/),
    );
  });

  it('does not displace the state that its name has got while the pull was closed', async () => {
    const { repo, pull } = await renaming('app', 'shop');
    await accept(pull);
    await applied(pull);
    await replyTo(pull, () => pull.close());
    const other = await repo.openPull({ files: { 'shop/main.tf': valueProject('own') } });
    await planned(other);
    await accept(other);
    await applied(other);

    await replanned(pull, () => pull.reopen());

    expect(await replanned(other, () => other.comment('atlantis plan'))).toContain('No changes');
  });

  it('takes the state to a backend only once that is accepted', async () => {
    const { repo, pull } = await renaming('app', 'shop');
    await replyTo(pull, () => pull.merge());
    await replyTo(pull, () => pull.comment('atlantis unlock'));
    const next = await repo.openPull({ files: { 'shop/backend.tf': backend.block('out') } });
    await botSays(next, /^## State push for/);

    expect(await refusal(next)).toEqual([starting('**State would be lost.**')]);
    expect(backend.state('out')).toBeNull();
  });
});
