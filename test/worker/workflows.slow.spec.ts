import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { decodeGenerated } from '#core/generated-files';
import { openStream } from '#seal/cipher';
import { ENGINE_NAMES, INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

const hooks = (...commands) => ({
  project: { dir: '.', workspace: 'default', name: null },
  hooks: {
    when: 'pre',
    command: 'plan',
    projectName: null,
    hasErrors: false,
    hooks: commands.map((command) => ({ command, description: 'hook' })),
  },
});

it.each(ENGINE_NAMES)(
  "lets a step select the project's workspace, and no other, with %s",
  async (engine) => {
    const rig = await startRig({ engine });
    const files = {
      'app/backend.tf': '',
      'app/main.tf': 'output "at" { value = terraform.workspace }',
    };
    const planWith = (command) =>
      rig.plan(files, {
        project: { dir: 'app', workspace: 'staging', name: null },
        ...workflow([INIT, sh(command), PLAN]),
      });
    const own = await planWith('terraform workspace select -or-create $WORKSPACE');
    expect(own.result).toMatchObject({ review: { text: expect.stringContaining('"staging"') } });
    const other = await planWith('terraform workspace new production');
    expect(other.result.output).toContain('It left the workspace staging');
  },
);

it('upgrades past a lock file that a step left, but not past a committed one', async () => {
  const rig = await startRig();
  const lock = 'provider "registry.opentofu.org/hashicorp/local" {\n  version = "0.0.1"\n}\n';
  const files = {
    'app/main.tf': 'resource "local_file" "a" {\n  filename = "a"\n  content = "a"\n}',
  };
  const left = await rig.plan(
    { ...files, 'app/old.lock': lock },
    workflow([sh('cp old.lock .terraform.lock.hcl'), INIT, PLAN]),
  );
  expect(left.result).toMatchObject({ outcome: 'changes' });
  const committed = await rig.plan({ 'app/.terraform.lock.hcl': lock });
  expect(committed.result.output).toContain('0.0.1');
});

it('keeps filtered text out of the live log and of a failure, and refuses fixed variables', async () => {
  const rig = await startRig();
  const filtered = { ...sh('echo id-$((6*7)); exit 1'), filters: [{ regex: '(id-)\\d+' }] };
  const failed = await rig.plan({ 'app/main.tf': ONE_RESOURCE }, workflow([filtered]));
  expect(failed.result.output).toContain('id-<redacted>');
  expect([failed.log, failed.shownLog, ...failed.live].join('\n')).not.toContain('id-42');
  const multienv = { kind: 'multienv', command: 'echo TF_WORKSPACE=other', output: 'hide' };
  const refused = await rig.plan({}, workflow([multienv]));
  expect(refused.result.output).toContain('sets TF_WORKSPACE to another workspace than default');
  const moved = await rig.plan({}, workflow([{ ...multienv, command: 'echo TF_DATA_DIR=.' }]));
  expect(moved.result.output).toContain('Planlock sets TF_DATA_DIR itself');
});

it('hands on files, safe links and deletions from hooks, also after one has failed', async () => {
  const rig = await startRig();
  const committed = { 'old/a': 'a', 'was-file': 'b', 'app/main.tf': ONE_RESOURCE };
  const script = `rm -r old was-file; mkdir was-file .terraform; echo new >was-file/é; touch .terraform/x
    ln -s "$DIR/was-file" app/link; ln -s ../../outside app/out; mkfifo pipe`;
  const ran = await rig.plan(committed, hooks(script, 'exit 2', 'touch never'));
  expect(ran.result.ends.map(({ succeeded }) => succeeded)).toEqual([true, false]);
  expect(ran.log).toMatch(/pipe: it is neither.*\napp\/out: it is a link that leads outside/);

  const bytes = await buffer(openStream(Readable.from([ran.bundle]), ran.spec.bundleKey));
  const look = sh('cat link/é; readlink link; ls -A ..; ls; exit 1');
  const seen = await rig.plan({}, { generated: decodeGenerated(bytes), ...workflow([look]) });
  expect(seen.result.output.split('\n\n')[0].split('\n')).toEqual(
    'new ../was-file .git app was-file backend.tf link main.tf'.split(' '),
  );

  const huge = await rig.plan({}, hooks('truncate -s 33M big'));
  expect(huge.result).toEqual({ outcome: 'failed', output: expect.stringContaining('32 MiB') });
});
