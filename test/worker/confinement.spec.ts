import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../support/scratch-dir.js';
import { sh, startRig, workflow } from './rig.js';

/** What these steps print, from a plan that needs no engine. */
async function outputOf(rig, steps, overrides = {}) {
  const { result } = await rig.plan(
    {},
    { ...workflow(steps, []), unverifiedApply: true, ...overrides },
  );
  return result.review?.text ?? result.output;
}

it("shows a plan-time program nothing of the worker's, and nothing of another run", async () => {
  const mount = scratchDir();
  mkdirSync(join(mount, 'bin'));
  mkdirSync(join(mount, 'data'));
  writeFileSync(join(mount, 'bin/greet'), '#!/bin/sh\necho hello from the mount\n', {
    mode: 0o755,
  });
  writeFileSync(join(mount, 'data/key'), 'canary');
  writeFileSync(join(mount, 'repos.yaml'), 'canary');
  const rig = await startRig({
    env: {
      PLANLOCK_TOKEN: 'canary',
      ATLANTIS_TOKEN: 'canary',
      STATE_WRITE: 'canary',
      OTHER: 'canary',
    },
    execution: {
      sandboxMounts: [mount],
      passEnv: ['*_TOKEN', 'STATE_*'],
      hiddenPaths: ['data', 'data/key', 'repos.yaml', 'absent'].map((name) => join(mount, name)),
    },
  });
  rig.startPlan({}, workflow([sh('echo canary | tee /tmp/note ~/note; sleep 600')]));
  await rig.reached('note');

  const output = await outputOf(rig, [
    sh(`greet; echo root: $(ls /); echo processes: $(cat /proc/[0-9]*/comm)
      echo found: $(grep -rls 'canar[y]' /proc/[0-9]*/environ /tmp /planlock/home /etc/passwd ${mount})
      for path in ${rig.workDir} /etc/shadow /etc/ssl/private; do test -e $path && echo sees $path; done
      for dir in / /usr /planlock/tools /planlock/providers ${mount} ${mount}/data; do
        test -w $dir && echo writes $dir
      done; whoami`),
  ]);

  expect(output).toMatch(
    /^hello from the mount\nroot: bin dev etc (lib\w* )+planlock proc sbin tmp usr\n/,
  );
  expect(output).toMatch(/\nprocesses: bwrap sh( sh)?( cat)?\nfound:\nplanlock$/);
});

it("gives custom steps Atlantis's variables and their env steps' values", async () => {
  const rig = await startRig();
  const steps = [
    { kind: 'env', name: 'GREETING', value: 'hello $USER_NAME' },
    { kind: 'env-command', name: 'WHO', command: 'echo warning >&2; echo $USER_NAME' },
    sh('env'),
  ];

  const output = await outputOf(rig, steps, { args: ['-target=a', 'b;'] });

  expect(output.split('\n')).toEqual(
    expect.arrayContaining([
      'GREETING=hello $USER_NAME',
      'WHO=grace',
      'AWS_EC2_METADATA_DISABLED=true',
      'BASE_REPO_OWNER=acme',
      String.raw`COMMENT_ARGS=\-\t\a\r\g\e\t\=\a,\b\;`,
      'DIR=/planlock/repo/app',
      'PLANFILE=/planlock/repo/app/default.tfplan',
      'PULL_NUM=7',
      'TF_DATA_DIR=/planlock/data',
      'TF_WORKSPACE=default',
    ]),
  );
});

it("keeps a step's variables from acting on bubblewrap itself", async () => {
  const rig = await startRig();
  const outside = scratchDir();
  const set = (name, value) => ({ kind: 'env', name, value });
  const loaderLog = [set('LD_DEBUG', 'libs'), set('LD_DEBUG_OUTPUT', join(outside, 'loader'))];

  await outputOf(rig, [...loaderLog, sh('true')]);
  const withNul = await outputOf(rig, [set('A', 'x\0--version'), sh('true')]);

  expect(readdirSync(outside)).toEqual([]);
  expect(withNul).toContain('NUL character');
});

it('keeps the start and the end of a flood of output', async () => {
  const rig = await startRig();

  const output = await outputOf(rig, [sh('echo first; seq 4000000; echo last')]);

  expect(output.length).toBeLessThan(9_000_000);
  expect(output.slice(0, 6) + output.slice(-5)).toBe('first\n\nlast');
  expect(output.includes('bytes of output left out]')).toBe(true);
});

it('wipes what a crash left, without following its links', async () => {
  const workDir = scratchDir();
  mkdirSync(join(workDir, 'run/repo'), { recursive: true });
  const kept = scratchDir();
  writeFileSync(join(kept, 'file'), '');
  symlinkSync(kept, join(workDir, 'run/repo/link'));

  await startRig({ workDir });

  expect(readdirSync(workDir)).toEqual([]);
  expect(existsSync(join(kept, 'file'))).toBe(true);
});

it('refuses to start without a working sandbox, and names the remedy', async () => {
  const dir = scratchDir();
  const start = () => startRig({ env: { PATH: dir } });
  await expect(start()).rejects.toThrow(/bwrap\) is not on PATH.*--sandbox=none/);

  const broken = '#!/bin/sh\necho "bwrap: No permissions" >&2\nexit 1\n';
  writeFileSync(join(dir, 'bwrap'), broken, { mode: 0o755 });

  await expect(start()).rejects.toThrow(/No permissions.*user namespaces.*--sandbox=none/);
});
