import { realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { tools } from '../../../test/support/tools.js';
import { findEngines } from './find-engines.js';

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
