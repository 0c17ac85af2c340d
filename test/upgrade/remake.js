// Usage: npm run build && node test/upgrade/remake.js COMMIT
// Builds that commit against today's node_modules, and has `record-release.ts` run it.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { extract } from 'tar';

const [commit] = process.argv.slice(2);
if (!commit) {
  console.error('Name the released commit: node test/upgrade/remake.js COMMIT');
  process.exit(1);
}

const root = fileURLToPath(new URL('../..', import.meta.url));
const checkout = realpathSync(mkdtempSync(join(tmpdir(), 'planlock-release-')));
const run = (file, args, options) =>
  execFileSync(file, args, { cwd: root, stdio: 'inherit', ...options });

try {
  const file = join(checkout, 'source.tar');
  run('git', ['archive', `--output=${file}`, commit]);
  extract({ file, cwd: checkout, sync: true });
  symlinkSync(join(root, 'node_modules'), join(checkout, 'node_modules'));
  run('npx', ['tsc', '--noCheck'], { cwd: checkout });
  run('npx', ['vitest', 'run', '--config', 'test/upgrade/vitest.config.ts'], {
    env: { ...process.env, RELEASE_COMMIT: commit, RELEASE_CHECKOUT: checkout },
  });
} finally {
  rmSync(checkout, { recursive: true, force: true });
}
