import { execFileSync } from 'node:child_process';
import { appendFileSync, copyFileSync, symlinkSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createOrigin } from '../support/git-origin.js';
import { scratchDir } from '../support/scratch-dir.js';
import { ECHO_MODULE, rootConfig, unit } from '../support/terragrunt.js';
import { program, tools } from '../support/tools.js';
import { sh, startRig, workflow } from './rig.js';

const terragrunt = await program('terragrunt');
const NET = { project: { dir: 'net', workspace: 'default', name: null } };

const ATLANTIS_ENV = [
  {
    kind: 'env-command',
    name: 'TG_TF_PATH',
    command: 'echo "terraform${ATLANTIS_TERRAFORM_VERSION}"',
  },
  { kind: 'env', name: 'TERRAGRUNT_TFPATH', value: 'terraform' },
];
const ATLANTIS_WORKFLOW = workflow(
  [
    ...ATLANTIS_ENV,
    sh(
      String.raw`terragrunt plan -input=false $(printf '%s' $COMMENT_ARGS | sed 's/,/ /g' | tr -d '\\') -no-color -out $PLANFILE`,
    ),
    sh('terragrunt show -json $PLANFILE > $SHOWFILE', 'hide'),
  ],
  [...ATLANTIS_ENV, sh('terragrunt apply -input=false $PLANFILE')],
);

async function startUnits(options = {}) {
  const bin = scratchDir();
  symlinkSync(terragrunt, join(bin, 'terragrunt'));
  const rig = await startRig({ env: { PATH: `${bin}:${tools.path}` }, ...options });
  const files = {
    'app/backend.tf': '',
    'root.hcl': rootConfig(rig.backend),
    'modules/echo/main.tf': ECHO_MODULE,
    'net/terragrunt.hcl': unit('"net-1"'),
  };
  const valueIn = (name) => rig.backend.state(name)?.outputs.id.value;
  return { rig, files, bin, valueIn };
}

const resultOf = (run) => run.result;

describe('a Terragrunt unit', { timeout: 300_000 }, () => {
  it('is applied with the inputs of its plan, and reads no other state then', async () => {
    const { rig, files, valueIn } = await startUnits();
    const app = {
      ...files,
      'app/terragrunt.hcl': unit('"${dependency.net.outputs.id} ${uuid()}"', { net: '../net' }),
    };
    expect(resultOf(await rig.plan(app))).toMatchObject({ outcome: 'changes', mocked: ['net'] });

    const net = await rig.plan(app, NET);
    expect(resultOf(net)).toMatchObject({
      mocked: [],
      state: { backend: 'http', throwAway: false },
    });
    expect(resultOf(await rig.apply(net))).toMatchObject({
      outcome: 'applied',
      lineage: rig.backend.state('net')?.lineage ?? 'none',
    });

    const planned = await rig.plan(app);
    expect(resultOf(planned)).toMatchObject({ outcome: 'changes', mocked: [], verified: true });
    rig.backend.requests.length = 0;
    expect(resultOf(await rig.apply(planned))).toMatchObject({ outcome: 'applied' });
    expect(resultOf(planned).review.text).toContain(`"${valueIn('app')}"`);
    expect(valueIn('app')).toMatch(/^net-1 /);
    expect(new Set(rig.backend.requests.map(({ name }) => name))).toEqual(new Set(['app']));
  });

  it("runs Atlantis's custom workflow as a verified plan, with the Terragrunt that made it", async () => {
    const { rig, files, bin, valueIn } = await startUnits({ engine: 'terraform' });
    const hook = 'before_hook "greet" {\n commands = ["apply"]\n execute = ["echo", "hello"]\n}\n';
    files['root.hcl'] += `terraform {\n${hook}}\n`;
    const planned = await rig.plan(files, { ...NET, ...ATLANTIS_WORKFLOW });
    expect(resultOf(planned).review.findings).toMatchObject([
      { rule: 'runs-code', address: 'before_hook.greet' },
    ]);
    expect(resultOf(planned)).toMatchObject({ verified: true, review: { counts: { add: 1 } } });
    expect(resultOf(await rig.apply(planned))).toMatchObject({ outcome: 'applied' });
    expect(valueIn('net')).toBe('net-1');

    unlinkSync(join(bin, 'terragrunt'));
    expect(resultOf(await rig.plan(files, NET)).output).toContain("not on the worker's PATH");
    copyFileSync(terragrunt, join(bin, 'terragrunt'));
    appendFileSync(join(bin, 'terragrunt'), 'another build');
    expect(resultOf(await rig.apply(planned))).toMatchObject({
      outcome: 'not-started',
      output: expect.stringContaining('another Terragrunt'),
    });
  });

  it('asks where the state is if no step selects its workspace, and then keeps to that', async () => {
    const { rig, files, valueIn } = await startUnits();
    const project = { ...NET.project, workspace: 'live_net' };
    const planAfter = (steps, tree = files) => {
      const { plan, apply } = ATLANTIS_WORKFLOW.workflow;
      return rig.plan(tree, { project, ...workflow([...steps, ...plan], apply) });
    };
    expect(resultOf(await planAfter([])).output).toContain('no step of its workflow selects it');

    const labelled = await planAfter([{ kind: 'env', name: 'TF_WORKSPACE', value: 'default' }]);
    expect(resultOf(await rig.apply(labelled))).toMatchObject({ outcome: 'applied' });
    expect(valueIn('net')).toBe('net-1');

    // The local backend has workspaces, which the http one lacks.
    const selected = await planAfter(
      [
        { kind: 'env-command', name: 'TF_WORKSPACE', command: 'echo $WORKSPACE' },
        sh('terragrunt run -- workspace select -or-create $WORKSPACE'),
      ],
      { 'net/terragrunt.hcl': '', 'net/main.tf': 'output "at" { value = terraform.workspace }' },
    );
    expect(resultOf(selected)).toMatchObject({
      review: { text: expect.stringContaining('"live_net"') },
    });
  });

  it('has its downloaded source in the fingerprint, and is not called applied when skipped', async () => {
    const modules = createOrigin();
    const { rig, files } = await startUnits({
      execution: { sandbox: 'none' },
    });
    const publish = (script) => {
      modules.commit({ 'echo/main.tf': ECHO_MODULE, 'setup.sh': script });
      execFileSync('git', ['tag', '-f', 'v1'], { cwd: modules.dir });
    };
    const skipped = 'exclude {\n if = true\n no_run = true\n actions = ["apply"]\n}\n';
    const source = `git::file://${modules.dir}//echo?ref=v1`;
    const remote = { ...files, 'net/terragrunt.hcl': unit('"x"', {}, source) + skipped };
    publish('one');
    const [first, again] = [await rig.plan(remote, NET), await rig.plan(remote, NET)];
    publish('two');
    const moved = await rig.plan(remote, NET);

    const forbidden = await rig.plan(remote, { ...NET, sources: { modules: ['forge.test/**'] } });
    expect(resultOf(forbidden).output).toContain('The server does not allow the module');
    expect(resultOf(first).outcome).toBe('changes');
    expect(resultOf(again).contentDigest).toBe(resultOf(first).contentDigest);
    expect(resultOf(moved).contentDigest).not.toBe(resultOf(first).contentDigest);
    expect(resultOf(await rig.apply(moved))).toMatchObject({
      outcome: 'failed',
      output: expect.stringContaining('did not apply the saved plan'),
    });
  });
});
