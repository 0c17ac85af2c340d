import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { wipe } from './wipe.js';

it('removes locked directories and a very deep tree, and leaves what links point to', async () => {
  const dir = scratchDir();
  const mess = `touch kept; chmod 400 kept; mkdir -p run/locked; cd run
    ln -s ../../kept locked/link; mkfifo locked/pipe; chmod 000 locked
    for level in $(seq 30); do mkdir new; mv ${'d'.repeat(200)} new; mv new ${'d'.repeat(200)}; done`;
  execFileSync('sh', ['-c', mess], { cwd: dir, stdio: 'ignore' });

  await wipe(join(dir, 'run'));

  expect(existsSync(join(dir, 'run'))).toBe(false);
  expect(statSync(join(dir, 'kept')).mode & 0o777).toBe(0o400);
});
