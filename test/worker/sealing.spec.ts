import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../support/scratch-dir.js';
import { APPLY, INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

const MAIN = { 'app/main.tf': ONE_RESOURCE };
const WITH_PROVIDER = { 'app/main.tf': 'resource "random_pet" "pet" {}' };

it('gives the apply all that the plan stage created, changed and deleted, byte for byte', async () => {
  const rig = await startRig();
  const build = sh(`set -e
    head -c 3000000 /dev/urandom | gzip > ../archive.gz
    printf new > edited; rm -r removed; chmod 755 script; ln -s ../archive.gz link
    rm -r was-dir; ln -s /usr was-dir; rm was-file; mkdir was-file; mkfifo /tmp/pipe
    mkdir empty locked; echo x > locked/file; chmod 555 locked; echo x > "$(printf 'caf\\351')"`);
  const list = sh(`cd .. && find . -path ./.git -prune -o -printf '%y %m %p %l\\n' | sort &&
    find . -path ./.git -prune -o -type f -exec sha256sum {} + | sort; git rev-parse HEAD`);
  const files = {
    'app/main.tf': 'resource "terraform_data" "one" { input = filesha256("link") }',
    'app/edited': 'old',
    'app/removed/file': '',
    'app/script': '',
    'app/was-dir/bin': '',
    'app/was-file': '',
  };

  const planned = await rig.plan(files, workflow([build, INIT, PLAN, list], [list, APPLY]));
  const applied = await rig.apply(planned);

  const atApply = applied.log.split(/^--- .*\n/m)[1].trim();
  expect(applied.result.outcome).toBe('applied');
  expect(atApply).toMatch(new RegExp(`[0-9a-f]{64} {2}./archive.gz[^]*${planned.spec.commitSha}`));
  expect(atApply).toBe(planned.log.split(/^--- .*\n/m)[4].trim());
  expect(rig.leftAtEnd).toEqual([]);
});

it('refuses a swapped, flipped or cut bundle before any step runs', async () => {
  const rig = await startRig();
  const one = await rig.plan(MAIN);
  const two = await rig.plan({ 'app/main.tf': ONE_RESOURCE.replace('= "one"', '= "two"') });
  const flipped = Buffer.from(one.bundle);
  flipped[flipped.length - 20] ^= 1;
  rig.backend.requests.length = 0;

  for (const bundle of [two.bundle, flipped, one.bundle.subarray(0, -1)]) {
    const { result } = await rig.apply(one, { bundle });

    expect(result.outcome).toBe('not-started');
    expect(result.output).toContain('changed, damaged or swapped');
  }
  expect(rig.backend.requests).toEqual([]);
});

it('takes no provider from the repository', async () => {
  const rig = await startRig();
  const platform = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
  for (const dir of ['.terraform/providers', 'terraform.d/plugins']) {
    const pack = `app/${dir}/registry.opentofu.org/hashicorp/random/9.9.9/${platform}`;
    const binary = `${pack}/terraform-provider-random_v9.9.9`;
    rig.origin.commit({ [binary]: '#!/bin/sh\nexit 1\n' });
    chmodSync(join(rig.origin.dir, binary), 0o755);
  }

  const { result, log } = await rig.plan(WITH_PROVIDER);

  expect(result.outcome).toBe('changes');
  expect(log).not.toContain('9.9.9');
});

it('refuses a plan whose stage replaced a provider', async () => {
  const rig = await startRig();
  const replace = sh('link=$(find $TF_DATA_DIR -type l); rm $link; mkdir $link');

  const { result, bundle } = await rig.plan(WITH_PROVIDER, workflow([INIT, PLAN, replace]));

  expect(result.output).toContain('is not a link into the provider mirror');
  expect(bundle).toBeNull();
});

it('refuses a directory or var file that leads outside the checkout', async () => {
  const rig = await startRig();
  mkdirSync(join(rig.origin.dir, 'app/env'), { recursive: true });
  symlinkSync(scratchDir(), join(rig.origin.dir, 'away'));
  symlinkSync('../../../home/x', join(rig.origin.dir, 'app/env/default.tfvars'));

  const dir = await rig.plan(MAIN, { project: { dir: 'away', workspace: 'default', name: null } });
  const named = await rig.plan({}, { args: ['-var-file', '../away/x.tfvars'] });
  const implied = await rig.plan({});

  expect(dir.result.output).toBe('The directory away leads outside the repository.');
  expect(named.result.output).toContain('../away/x.tfvars leads outside');
  expect(implied.result.output).toContain('env/default.tfvars leads outside');
});

it.each([
  ['a committed file', 'true'],
  ['a link to a file of the host', 'ln -s $HOST_FILE $PLANFILE'],
  ['a FIFO', 'mkfifo $PLANFILE'],
])('does not take %s for the plan', async (_what, command) => {
  const hostFile = join(scratchDir(), 'file');
  writeFileSync(hostFile, 'of the host');
  const rig = await startRig({ env: { HOST_FILE: hostFile }, execution: { passEnv: ['HOST_*'] } });

  const { result } = await rig.plan({ 'app/default.tfplan': 'plan' }, workflow([sh(command)]));

  expect(result.output).toMatch(/left no plan at \$PLANFILE.*unverified_apply: true/);
  expect(readFileSync(hostFile, 'utf8')).toBe('of the host');
});

it('verifies a custom workflow that saves and applies $PLANFILE, and never inits again', async () => {
  const rig = await startRig();
  const plan = [INIT, sh('terraform$ATLANTIS_TERRAFORM_VERSION plan -lock=false -out $PLANFILE')];

  const planned = await rig.plan(MAIN, workflow(plan, [INIT, sh('tofu apply "$PLANFILE"')]));
  const applied = await rig.apply(planned);

  expect(planned.result).toMatchObject({ outcome: 'changes', verified: true });
  expect(planned.result.review.text).toMatch(/Plan: 1 to add, 0 to change, 0 to destroy\.$/);
  expect(applied.result.completed).toEqual([{ address: 'terraform_data.one', action: 'created' }]);
  expect(applied.log).not.toContain('Initializing');
});

it('does not apply a plan file that the apply stage has rewritten', async () => {
  const rig = await startRig();
  const replan = sh('tofu plan -destroy -out default.tfplan');

  const { result } = await rig.apply(await rig.plan(MAIN, workflow([INIT, PLAN], [replan, APPLY])));

  expect(result).toMatchObject({ outcome: 'failed', completed: [] });
  expect(result.output).toContain('it is not the approved plan');
});

it('lets a workflow apply without the saved plan only under unverified_apply', async () => {
  const rig = await startRig();
  const steps = workflow([sh('echo would deploy')], [sh('echo deployed')]);

  const refused = await rig.plan(MAIN, steps);
  const allowed = await rig.plan({}, { ...steps, unverifiedApply: true });
  const applied = await rig.apply(allowed);

  expect(refused.result.output).toMatch(/never uses the saved plan.*unverified_apply: true/);
  expect(allowed.result).toMatchObject({ outcome: 'changes', verified: false });
  expect(applied.result).toMatchObject({ outcome: 'applied', output: 'deployed' });
});
