import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DEFAULT_POLICY_STEPS } from '#core/workflow';
import { program, tools } from '../support/tools.js';
import { APPLY, ENGINE_NAMES, INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

const conftest = await program('conftest');
const env = { PATH: `${tools.path}:${dirname(conftest)}` };
const FILES = { 'app/main.tf': ONE_RESOURCE };
const [SHOW, CHECK] = DEFAULT_POLICY_STEPS;

const set = (name, rego) => ({
  name,
  files: [{ path: 'a.rego', base64: btoa(rego) }],
  problem: null,
});
const denying = set(
  'deny',
  'package main\ndeny contains c.address if some c in input.resource_changes',
);
const passing = set('pass', 'package main\ndeny contains "never" if input.absent');
const DENIED = { set: 'deny', outcome: 'failed', output: 'FAIL - main - terraform_data.one' };
const checking = (sets, rest = {}) => ({
  policies: { steps: DEFAULT_POLICY_STEPS, custom: false, conftestVersion: null, sets, ...rest },
});
const error = (name, text) => ({
  set: name,
  outcome: 'error',
  output: expect.stringContaining(text),
});

async function resultsOf(rig, overrides, files = FILES) {
  return (await rig.plan(files, overrides)).result.policies;
}

describe('the policy stage', () => {
  it.each(['bubblewrap', 'none'])(
    'gives each set its own result, with sandbox %s',
    async (sandbox) => {
      const rig = await startRig({ env, execution: { sandbox } });
      const sets = [
        denying,
        passing,
        set('warn', 'package main\nwarn contains "look"'),
        set('broken', 'package main\ndeny contains'),
        set('elsewhere', 'package other\ndeny contains "never run"'),
        { name: 'empty', files: [], problem: null },
        { name: 'unread', files: [], problem: 'cannot read' },
      ];

      expect(await resultsOf(rig, checking(sets))).toEqual([
        DENIED,
        { set: 'pass', outcome: 'passed', output: '' },
        { set: 'warn', outcome: 'passed', output: 'WARN - main - look' },
        error('broken', 'rego_parse_error'),
        error('elsewhere', 'found no deny'),
        error('empty', 'holds no .rego file'),
        error('unread', 'cannot read'),
      ]);
      expect(rig.leftAtEnd).toEqual([]);
    },
  );

  it('is not steered by the pull or by the plan stage', async () => {
    const rig = await startRig({ env });
    const exception = 'package main\nexception contains [""]';
    const files = {
      ...FILES,
      'conftest.toml': 'namespace = "other"',
      'app/conftest.toml': 'namespace = "other"',
      'app/policy/a.rego': exception,
      'app/default.json': '{}',
    };
    const steering = workflow([
      INIT,
      PLAN,
      { kind: 'env', name: 'CONFTEST_NAMESPACE', value: 'other' },
      sh('echo {} >$SHOWFILE; cp conftest.toml $HOME; cp conftest.toml $TMPDIR'),
    ]);
    const byHand = [
      sh('conftest test --no-color -p $POLICY_SETS_DIR/deny $SHOWFILE'),
      sh('conftest test $SHOWFILE'),
    ];

    expect(await resultsOf(rig, { ...steering, ...checking([denying]) }, files)).toEqual([DENIED]);
    expect(
      await resultsOf(
        rig,
        { ...steering, ...checking([denying], { custom: true, steps: byHand }) },
        { ...files, again: '' },
      ),
    ).toEqual([
      { ...DENIED, output: expect.stringContaining('1 failure') },
      error('Custom', 'no policies found'),
    ]);
  });

  it("has no credentials and none of the plan stage's files, and adds nothing to the bundle", async () => {
    const rig = await startRig({
      env: { ...env, SHARED: 'x' },
      execution: { passEnv: ['SHARED'] },
    });
    const look = sh(
      'env; ls -A . $HOME $TMPDIR $TF_DATA_DIR; touch from-policy $TF_DATA_DIR/from-policy',
    );
    const planned = await rig.plan(FILES, {
      ...workflow(
        [INIT, PLAN, sh('touch from-plan $HOME/from-plan $TMPDIR/from-plan')],
        [sh('ls . $TF_DATA_DIR'), APPLY],
      ),
      ...checking([], { custom: true, steps: [look] }),
    });

    const [{ output }] = planned.result.policies;
    expect(output).toMatch(/PULL_NUM=7[^]*main\.tf/);
    expect(output).not.toMatch(/TF_HTTP|SHARED|from-plan|tfplan|tfstate/);
    const { result } = await rig.apply(planned);
    expect(result.output).toContain('from-plan');
    expect(result.output).not.toContain('from-policy');
  });

  it('redacts what a policy prints', async () => {
    const rig = await startRig({ env });
    const files = {
      'app/main.tf': `${ONE_RESOURCE}variable "key" {\n default = "hunter2-hunter2"\n sensitive = true\n}`,
    };
    const telling = set('tell', 'package main\ndeny contains input.variables.key.value');

    const report = await rig.plan(files, checking([telling]));

    expect(report.result.policies).toEqual([
      { set: 'tell', outcome: 'failed', output: 'FAIL - main - (redacted)', cut: true },
    ]);
    expect(JSON.stringify([report.result, report.log, report.live])).not.toContain('hunter2');
  });

  it('takes extra_args, variables and prepared input, and leaves POLICYCHECKFILE', async () => {
    const rig = await startRig({ env });
    const steps = [
      SHOW,
      { kind: 'env-command', name: 'SPACE', command: 'echo other' },
      sh(`echo '{"note": "prepared"}' >$SHOWFILE`, 'hide'),
      { ...CHECK, extraArgs: ['-n', '$SPACE', '--no-fail', '-o', 'table'] },
      sh('cat $POLICYCHECKFILE'),
    ];
    const sets = [set('own', 'package other\ndeny contains input.note')];

    const [own, extra] = await resultsOf(rig, checking(sets, { custom: true, steps }));

    expect(own).toEqual({ set: 'own', outcome: 'failed', output: 'FAIL - other - prepared' });
    expect(JSON.parse(extra.output)).toMatchObject([{ PolicySetName: 'own', Passed: false }]);
  });

  it('gives the nth custom step to the nth set, even if it prints nothing', async () => {
    const rig = await startRig({ env });
    const steps = [sh('true'), sh('echo FAIL: too dear; exit 1')];

    expect(
      await resultsOf(rig, checking([passing, denying, set('left', '')], { custom: true, steps })),
    ).toEqual([
      { set: 'pass', outcome: 'passed', output: '' },
      { set: 'deny', outcome: 'failed', output: 'FAIL: too dear' },
      error('left', 'No step'),
    ]);
  });

  it.each([
    ['failed with exit code 3', { steps: [CHECK, sh('exit 3')] }],
    ['No step', { steps: [] }],
    ['conftest_version asks for 0.1.0', { conftestVersion: '0.1.0' }],
  ])('cannot pass after: %s', async (text, rest) => {
    const rig = await startRig({ env });
    expect(await resultsOf(rig, checking([passing], rest))).toEqual([error('pass', text)]);
  });

  it('cannot pass after a time-out', async () => {
    const rig = await startRig({ env });
    const slow = checking([passing], { steps: [CHECK, sh('sleep 600')] });
    expect(await resultsOf(rig, { ...slow, timeoutMs: 20_000 })).toEqual([
      error('pass', 'timed out'),
    ]);
  });

  it('finds conftest in a mount, and says so if it is nowhere', async () => {
    const bare = { PATH: '' };
    const mounted = await startRig({
      env: bare,
      execution: { sandbox: 'none', sandboxMounts: [conftest] },
    });
    const without = await startRig({ env: bare, execution: { sandbox: 'none' } });

    expect(await resultsOf(mounted, checking([denying]))).toEqual([DENIED]);
    expect(await resultsOf(without, checking([denying]))).toEqual([error('deny', 'not installed')]);
  });
});

describe.each(ENGINE_NAMES)('checks in the plan stage of %s', (engine) => {
  const step = (kind) => ({ kind, extraArgs: [] });
  const show = [SHOW, sh('grep -o resource_changes $SHOWFILE')];
  const checked = workflow([step('fmt'), INIT, step('validate'), PLAN, ...show]);

  it('name the file and line at fault, and otherwise let the plan through', async () => {
    const rig = await startRig({ engine });
    const plan = async (more) =>
      (await rig.plan({ 'app/backend.tf': '', 'app/main.tf': `${ONE_RESOURCE}${more}` }, checked))
        .result;

    expect(await plan('\nlocals {\n  a = 1\n b= 2\n  c = 3\n d= 4\n}\n')).toEqual({
      outcome: 'failed',
      output: expect.stringMatching(
        /^app\/main\.tf:5: not formatted\napp\/main\.tf:7: not formatted\n\n/,
      ),
    });
    expect(await plan('\nlocals {\n  a = var.absent\n}\n')).toEqual({
      outcome: 'failed',
      output: expect.stringMatching(/on main\.tf line 4[^]*\(validate\) failed/),
    });
    expect((await plan('')).review.text).toMatch(/resource_changes$/);
  });
});
