import { describe, expect, it } from 'vitest';
import { openBuffer } from '#seal/cipher';
import { APPLY, ENGINE_NAMES, INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

describe.each(ENGINE_NAMES)('with %s', (engine) => {
  it('plans as the reader and applies as the writer, and then finds nothing to do', async () => {
    const rig = await startRig({ engine });
    const files = {
      'app/main.tf': `
        variable "names" { type = list(string) }
        resource "random_pet" "pet" { prefix = var.names[0] }
        ${ONE_RESOURCE}`,
      'app/terraform.tfvars': 'names = ["overridden"]',
      'app/env/default.tfvars': 'names = ["chosen"]',
    };

    const planned = await rig.plan(files);
    const planRequests = rig.backend.requests.splice(0);
    const applied = await rig.apply(planned);
    const applyRequests = rig.backend.requests.splice(0);
    const again = await rig.plan(files);

    expect(planned.result).toMatchObject({
      outcome: 'changes',
      verified: true,
      review: { counts: { add: 2, change: 0, destroy: 0 } },
      state: { backend: 'http', throwAway: false, lineage: null },
    });
    expect(planned.result.review.text).toMatch(/Plan: 2 to add, 0 to change, 0 to destroy\.$/);
    expect(planned.result.review.text).not.toContain('Initializing');
    expect(planned.log).toContain('Initializing');
    expect(new Set(planRequests.map((one) => `${one.user} ${one.method}`))).toEqual(
      new Set(['reader GET']),
    );

    const { lineage } = rig.backend.state('app');
    expect(applied.result).toMatchObject({ outcome: 'applied', stateRescued: false, lineage });
    expect(applied.result.output).toContain('[id=chosen-');
    expect(applied.result.completed).toContainEqual({
      address: 'random_pet.pet',
      action: 'created',
    });
    expect(new Set(applyRequests.map(({ user }) => user))).toEqual(new Set(['writer']));

    const state = { ...planned.result.state, lineage };
    expect(again.result).toMatchObject({ outcome: 'no-changes', state });
    expect(again.result.review.text).toMatch(/^No changes\./);
    expect(again.bundle).toBeNull();
    expect(rig.leftAtEnd).toEqual([]);
  });

  it('keeps managed state with the password of each phase, and notices a write since', async () => {
    const rig = await startRig({ engine });
    const as = (user) => ({
      credentials: { env: {} },
      managedState: { address: rig.backend.address('managed'), ...user },
    });
    const files = { 'app/backend.tf': '', 'app/main.tf': ONE_RESOURCE };

    const planned = await rig.plan(files, as(rig.backend.reader));
    const applied = await rig.apply(planned, as(rig.backend.writer));
    const repeated = await rig.apply(planned, as(rig.backend.writer));

    expect(planned.result.state).toMatchObject({ backend: 'managed', throwAway: false });
    expect(applied.result.outcome).toBe('applied');
    expect(rig.backend.requests).toContainEqual(expect.objectContaining({ method: 'LOCK' }));
    expect(rig.backend.state('managed').resources).toHaveLength(1);
    expect(repeated.result).toMatchObject({ outcome: 'stale-state', completed: [] });
  });

  it('rescues the state that the backend would not take, and not a committed one', async () => {
    const rig = await startRig({ engine });
    const planned = await rig.plan({ 'app/main.tf': ONE_RESOURCE, 'app/errored.tfstate': '{}' });
    rig.backend.failWrites = true;

    const { result, rescuedState, spec } = await rig.apply(planned);
    rig.backend.failWrites = false;
    const healthy = await rig.apply(planned);

    expect(result).toMatchObject({ outcome: 'failed', stateRescued: true });
    const state = JSON.parse(openBuffer(rescuedState, spec.rescuedStateKey).toString());
    expect(state.resources).toMatchObject([{ name: 'one' }]);
    expect(healthy.result).toMatchObject({ outcome: 'applied', stateRescued: false });
  });
});

it('says what a half-failed apply created, and plans only the rest afterwards', async () => {
  const rig = await startRig();
  const files = {
    'app/main.tf': `${ONE_RESOURCE}
      resource "local_file" "two" {
        filename = "/usr/read-only"
        content  = terraform_data.one.id
      }`,
  };

  const { result } = await rig.apply(await rig.plan(files));
  const next = await rig.plan(files);

  expect(result.outcome).toBe('failed');
  expect(result.completed).toEqual([{ address: 'terraform_data.one', action: 'created' }]);
  expect(result.output).toMatch(/read-only file system[^]*\(apply\) failed with exit code 1\.$/);
  expect(next.result.review.resources.map(({ address, action }) => ({ address, action }))).toEqual([
    { address: 'local_file.two', action: 'create' },
  ]);
});

it('gives one plan one digest, across a rebase and a new serial, unless a secret differs', async () => {
  const rig = await startRig();
  const main = (secret) => ({
    'app/main.tf': `resource "terraform_data" "one" { input = sensitive(file("secret")) }`,
    'app/secret': secret,
  });
  await rig.apply(await rig.plan(main('first-secret')));

  const planned = await rig.plan(main('second-secret'));
  rig.backend.bumpSerial('app');
  const rebased = await rig.plan({ 'README.md': 'Hello' });
  const other = await rig.plan(main('third-secret'));

  expect(rebased.result.contentDigest).toBe(planned.result.contentDigest);
  expect(other.result.review).toEqual(planned.result.review);
  expect(other.result.contentDigest).not.toBe(planned.result.contentDigest);
});

it('gives another digest when a downloaded module differs', async () => {
  const rig = await startRig();
  const publish = `git init -q /tmp/module && cp script /tmp/module && cd /tmp/module && touch main.tf &&
    git add . && git -c user.name=a -c user.email=a@b.test commit -qm "$(date +%N)"`;
  const steps = workflow([sh(publish), INIT, PLAN]);
  const main = `${ONE_RESOURCE}module "m" { source = "git::file:///tmp/module" }`;

  const first = await rig.plan({ 'app/main.tf': main, 'app/script': 'one' }, steps);
  const same = await rig.plan({}, steps);
  const other = await rig.plan({ 'app/script': 'two' }, steps);

  expect(first.result.outcome).toBe('changes');
  expect(same.result.contentDigest).toBe(first.result.contentDigest);
  expect(other.result.contentDigest).not.toBe(first.result.contentDigest);
});

it('reports an apply again until the server takes it', async () => {
  const rig = await startRig();
  const planned = await rig.plan({ 'app/main.tf': ONE_RESOURCE });
  rig.gateway.outages = 2;

  expect((await rig.apply(planned)).result.outcome).toBe('applied');
});

it('flags state that would be wiped with the checkout, in any workspace', async () => {
  const rig = await startRig();
  const project = { dir: 'app', workspace: 'prod', name: 'team/app' };
  const main = 'resource "terraform_data" "one" { input = terraform.workspace }';

  const { result } = await rig.plan({ 'app/backend.tf': '', 'app/main.tf': main }, { project });

  expect(result.state).toMatchObject({ backend: 'local', throwAway: true });
  expect(result.review.text).toContain('"prod"');
});

it('applies without the sandbox, at the path of the plan, one run at a time', async () => {
  const rig = await startRig({ execution: { sandbox: 'none' }, env: { FORGE_TOKEN: 'forge' } });
  const files = { 'app/main.tf': 'resource "random_pet" "pet" { prefix = abspath(path.root) }' };
  const look = sh('sleep 600 & mkdir "$HOME/alone" && echo "token=$FORGE_TOKEN"');
  const steps = workflow([look, INIT, PLAN], [sh('pwd'), APPLY]);

  const [planned, other] = await Promise.all([rig.plan(files, steps), rig.plan({}, steps)]);
  const applied = await rig.apply(planned);

  const dir = `${rig.workDir}/pull-7-app/repo/app`;
  expect(planned.result.review.text).toMatch(/^token=\n/);
  expect(planned.result.review.text).toContain(dir);
  expect(other.result.contentDigest).toBe(planned.result.contentDigest);
  expect(applied.result.outcome).toBe('applied');
  expect(applied.result.output.split('\n')[0]).toBe(dir);
});
