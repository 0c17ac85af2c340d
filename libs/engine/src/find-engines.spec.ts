import { realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { tools } from '../../../test/support/tools.js';
import { findEngines } from './find-engines.js';

it('lists versioned programs after the plain one, newest first', async () => {
  const dir = scratchDir();
  const programs = { terraform: '1.5.7', 'terraform1.9.0': '1.9.0', 'terraform1.10.0': '1.10.0' };
  for (const [name, version] of Object.entries({ ...programs, 'terraform-docs': '0.1.0' })) {
    writeFileSync(join(dir, name), `#!/bin/sh\necho Terraform v${version}\n`, { mode: 0o755 });
  }

  const versions = (await findEngines(dir)).map(({ version }) => version);

  expect(versions).toEqual(['1.5.7', '1.10.0', '1.9.0']);
});

it('knows an engine by what it says, and passes over one that does not run', async () => {
  const dir = scratchDir();
  symlinkSync(tools.tofu, join(dir, 'terraform'));
  writeFileSync(join(dir, 'tofu'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });

  expect(await findEngines(`${dir}/absent:${dir}`)).toEqual([
    {
      name: 'opentofu',
      version: expect.stringMatching(/^1\.\d+/),
      binary: realpathSync(tools.tofu),
    },
  ]);
});
