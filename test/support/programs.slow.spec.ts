import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { thisHost } from '#cli/demo/tools/host';
import { ensureProgram } from './programs.js';
import { scratchDir } from './scratch-dir.js';
import { program, tools } from './tools.js';

it.each([
  ['helm', 'version'],
  ['docker-compose', 'version'],
  ['trivy', '--version'],
  ['kube-apiserver', '--version'],
  ['etcd', '--version'],
  ['kubectl', 'version --client'],
] as const)('has a %s that runs', async (name, args) => {
  const output = execFileSync(await program(name), args.split(' '), { encoding: 'utf8' });

  expect(output).toMatch(/\d+\.\d+|dev/);
});

it('has a conftest that runs in a sandbox with only the system libraries', async () => {
  const args = ['--unshare-all', '--ro-bind', await program('conftest'), '/conftest'];
  args.push(...['/lib', '/lib64'].flatMap((dir) => ['--ro-bind-try', dir, dir]));

  const output = execFileSync(tools.bwrap, [...args, '/conftest', '--version']);

  expect(String(output)).toContain('OPA');
});

it('names the remedy when a program has no source', async () => {
  const host = { ...thisHost(() => {}), env: { PATH: '', PLANLOCK_TOOLS_DIR: scratchDir() } };

  await expect(ensureProgram(host, 'helm')).rejects.toThrow('Put helm 3.12 or newer on PATH');
});
