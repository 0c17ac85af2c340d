import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { scratchDir } from '../support/scratch-dir.js';

const BIN = fileURLToPath(new URL('../../bin/planlock.js', import.meta.url));

/** Gives a way to run `planlock` in a directory with these files, which is no git repository. */
function inDirectory(files: Record<string, string>) {
  const cwd = scratchDir();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  return (...args: string[]) =>
    spawnSync(process.execPath, [BIN, ...args], { cwd, encoding: 'utf8' });
}

describe('planlock validate', () => {
  it('allows every override alone, and goes by the server with --repo-config', () => {
    const planlock = inDirectory({
      'network/main.tf': '',
      'atlantis.yaml':
        'version: 3\nprojects:\n  - dir: netwrok\n    workflow: fats\n    apply_requirements: []\n',
      'server.yaml':
        'repos:\n  - id: /.*/\n  - id: host/acme/a\n    allowed_overrides: [workflow]\nworkflows: { fast: {} }\n',
    });

    const alone = planlock('validate');
    expect(alone.status).toBe(0);
    expect(alone.stdout).toMatch(/^atlantis.yaml:3:5: The `dir`.*Did you mean `network`\?$/m);
    expect(alone.stdout).toMatch(/^atlantis.yaml:5:5: An approval is still needed/m);

    const served = planlock('validate', 'atlantis.yaml', '--repo-config', 'server.yaml');
    expect(served.status).toBe(1);
    expect(served.stderr).toMatch(/^atlantis.yaml:4:5: .*Did you mean `fast`\?$/m);
    expect(served.stderr).toMatch(/^atlantis.yaml:5:5: .*may not be set by this repository/m);
    expect(
      planlock('validate', '--repo-config', 'server.yaml', '--repo-id', 'host/acme/b').stderr,
    ).toMatch(/^atlantis.yaml:4:5: .*may not be set by this repository/m);

    const server = planlock('validate', 'server.yaml');
    expect(server.status).toBe(0);
    expect(server.stdout).toMatch(/^server.yaml:2:5: One approval is needed.*Also at 3:5\.$/m);
  });

  it('fails for a misnamed file and for a path that does not exist', () => {
    const planlock = inDirectory({ 'atlantis.yml': 'version: 3\n' });
    expect(planlock('validate')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Rename the file to `atlantis.yaml`'),
    });
    expect(planlock('validate', 'nowhere')).toMatchObject({
      status: 1,
      stderr: 'Cannot read nowhere: there is no such file or directory. Check the path.\n',
    });
  });
});

it('lists all projects of a plain directory, or those that files reach', () => {
  const planlock = inDirectory({
    'repo/atlantis.yaml':
      'version: 3\nautodiscover: { mode: enabled }\nprojects: [{ dir: app, name: app, workspace: prod }]',
    'repo/app/main.tf': 'module "m" {\n  source = "../modules/m"\n}\n',
    'repo/modules/m/main.tf': '',
    'repo/dé mo/main.tf': '',
    'repo/dé mo/.terraform/modules/m/main.tf': '',
  });
  const list = (...args: string[]) =>
    JSON.parse(planlock('projects', 'repo', '--format', 'json', ...args).stdout);

  expect(list()).toEqual([
    { name: 'app', dir: 'app', workspace: 'prod', reason: 'declared in atlantis.yaml:3' },
    { name: null, dir: 'dé mo', workspace: 'default', reason: 'discovered' },
  ]);
  expect(list('--changed', 'README.md,./modules/m/main.tf')).toMatchObject([
    { name: 'app', reason: '`modules/m/main.tf` changed, in a module that it uses' },
  ]);
  expect(list('--changed', '')).toEqual([]);
  expect(planlock('projects', 'repo', '--changed', '../a.tf').status).toBe(1);
});
