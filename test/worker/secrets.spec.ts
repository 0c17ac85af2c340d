import { describe, expect, it } from 'vitest';
import { DEFAULT_WORKFLOW } from '#core/workflow';
import { HELD_BACK } from '#review/live-filter';
import { APPLY, ENGINE_NAMES, INIT, PLAN, sh, startRig, workflow } from './rig.js';

const everything = ({ result, log, shownLog, live }) =>
  JSON.stringify({ result, log, shownLog, live });

describe.each(ENGINE_NAMES)('with %s', (engine) => {
  it('shows no sensitive value: new, old, short, or first known after the apply', async () => {
    const rig = await startRig({ engine });
    const main = `
      variable "password" { sensitive = true }
      resource "terraform_data" "echo" { input = { password = var.password, pin = sensitive("q7") } }
      resource "random_pet" "leaky" { prefix = nonsensitive(var.password) }
      resource "terraform_data" "keyed" { for_each = toset([nonsensitive(var.password)]) }
      resource "random_password" "made" {
        length  = 20
        special = false
        provisioner "local-exec" { command = "echo made \${nonsensitive(self.result)}" }
      }`;
    const password = (value) => ({ args: ['-var', `password=${value}`] });

    const first = await rig.plan({ 'app/main.tf': main }, password('correct-horse'));
    const applied = await rig.apply(first);
    const second = await rig.plan({}, password('battery-staple'));

    const made = rig.backend.state('app').resources.find(({ name }) => name === 'made');
    expect(applied.result.outcome).toBe('applied');
    expect(applied.result.output).toContain('[id=(redacted)-');
    expect(applied.live).toContain('terraform_data.keyed["(redacted)"]: Creating...');
    expect(applied.live.join('\n')).toMatch(/^random_pet.leaky: Creation complete after \w+$/m);
    expect(second.live).toContain('terraform_data.keyed["…"]: Refreshing state...');
    expect(second.result.review.text).toContain('~ output = (sensitive value)');
    expect([first, applied, second].map(everything).join()).not.toMatch(
      new RegExp(`correct-horse|battery-staple|"q7|${made.instances[0].attributes.result}`),
    );
  });

  it('scrubs a sensitive variable from a plan that failed', async () => {
    const rig = await startRig({ engine });
    const main = `
      variable "network" { sensitive = true }
      data "local_file" "missing" { filename = nonsensitive(var.network) }`;

    const failed = await rig.plan({ 'app/main.tf': main }, { args: ['-var=network=secret-net'] });

    expect(failed.result.outcome).toBe('failed');
    expect(failed.result.output).toMatch(/\(redacted\)[^]*\(plan\) failed with exit code 1\.$/);
    expect(everything(failed)).not.toContain('secret-net');
  });
});

it('scrubs a credential that a step prints in two writes, or encoded', async () => {
  const rig = await startRig({
    env: { CI_TOKEN: 'passed-through', CI_COLOUR: 'turquoise' },
    execution: { passEnv: ['CI_*'] },
  });
  const leak = sh(`printf %s "$TF_HTTP_PASSWORD" | head -c 9; sleep 0.2
    echo "$TF_HTTP_PASSWORD" | tail -c +10 > /dev/stderr
    printf %s "$TF_HTTP_PASSWORD" | base64; echo $CI_TOKEN $CI_COLOUR; exit 3`);

  const { result, log, live } = await rig.plan({}, workflow([leak]));

  expect(result.output).toBe(
    '(redacted)\n(redacted)\n(redacted) turquoise\n\nStep 1 of the plan stage (run) failed with exit code 3.',
  );
  expect(log).not.toContain(rig.backend.reader.password);
  expect(live).toEqual(['--- Step 1 of the plan stage (run)', HELD_BACK]);
});

it('keeps a hidden step hidden, also when it fails', async () => {
  const rig = await startRig();

  const { log, ...shown } = await rig.plan({}, workflow([sh('echo private; false', 'hide')]));

  expect(everything(shown)).not.toContain('private');
  expect(log).toContain('private');
});

it('lets only ephemeral variables differ between the phases', async () => {
  const rig = await startRig();
  const main = `
    variable "frozen" {}
    variable "fresh" { ephemeral = true }
    resource "terraform_data" "one" {
      input = var.frozen
      provisioner "local-exec" { command = "test \${var.fresh} = at-apply" }
    }`;
  const set = (value) =>
    ['frozen', 'fresh'].map((name) => ({ kind: 'env', name: `TF_VAR_${name}`, value }));
  const steps = workflow([...set('at-plan'), INIT, PLAN], [...set('at-apply'), APPLY]);

  const applied = await rig.apply(await rig.plan({ 'app/main.tf': main }, steps));

  expect(applied.result.outcome).toBe('applied');
  expect(rig.backend.states.get('app')).toContain('at-plan');
});

it('names a missing credential, and does not start an apply without it', async () => {
  const rig = await startRig({ env: { STATE_WRITE: undefined } });
  const credentials = { env: { KEY: { fromFile: `${rig.workDir}/absent` } } };

  const planned = await rig.plan({}, { credentials });
  const applied = await rig.apply(planned);

  expect(planned.result.output).toMatch(/credential KEY comes from the file .*absent.*ENOENT/);
  expect(applied.result.outcome).toBe('not-started');
  expect(applied.result.output).toContain('STATE_WRITE, which is not set');
});

it("scrubs a sensitive variable from an import's preview that is refused once it has run", async () => {
  const rig = await startRig();
  const main = `
    variable "password" {
      default   = "correct-horse"
      sensitive = true
    }
    resource "random_integer" "n" {
      min = 1
      max = 9
    }`;
  const copyProvider = sh('l=$(find $TF_DATA_DIR -type l); cp -rL $l copy; rm $l; mv copy $l');
  const steps = [INIT, sh('grep default main.tf'), copyProvider, { kind: 'import', extraArgs: [] }];

  const refused = await rig.plan(
    { 'app/main.tf': main },
    {
      workflow: { ...DEFAULT_WORKFLOW, import: steps },
      operation: { kind: 'import', address: 'random_integer.n', id: '7,1,9', args: [] },
    },
  );

  expect(refused.result.output).toContain('is not a link into the provider mirror');
  expect(refused.log).toContain('default   = "(redacted)"');
  expect(everything(refused)).not.toContain('correct-horse');
});
