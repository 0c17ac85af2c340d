import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { condaEnvironment } from '../plans/conda-environment.js';
import { Workspace } from '../plans/workspace.js';
import { scratchDir } from '../support/scratch-dir.js';
import { tools } from '../support/tools.js';

const PROVIDERS = ['google=7.33.0', 'azurerm=4.74.0', 'vault=5.9.0'];

let mirror;
beforeAll(() => {
  mirror = join(condaEnvironment(PROVIDERS.map((one) => `terraform-provider-${one}`)), 'plugins');
}, 15 * 60_000);

// `validate` configures no provider, and so calls no cloud. aws.slow.spec.ts applies the fourth.
it.each(['gcp', 'azure', 'vault'])('the example for %s is valid to its provider', async (name) => {
  const options = { name: '', program: tools.terraform, mirrors: [mirror] };
  const workspace = new Workspace({ ...options, dir: scratchDir() });
  cpSync(join(import.meta.dirname, '../../examples/identity', name), workspace.dir, {
    recursive: true,
  });

  await workspace.run('init');
  const verdict = await workspace.run('validate', '-json').catch(({ stdout }) => stdout);

  expect(JSON.parse(verdict)).toMatchObject({ valid: true, diagnostics: [] });
  expect(await workspace.run('fmt', '-diff')).toBe('');
});
