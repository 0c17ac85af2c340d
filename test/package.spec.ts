import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { scratchDir } from './support/scratch-dir.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

const BUILT = ['dist/apps/cli/src/main.js', 'dist/apps/web/index.html'];
const UNWANTED = [
  'apps/cli/src/main.ts',
  'dist/apps/cli/src/main.js.map',
  'examples/identity/aws/.terraform/providers/provider',
  'examples/identity/aws/terraform.tfstate',
  'examples/identity/aws/terraform.tfstate.backup',
  '.env',
  'repos.yaml',
];

/** Packs a copy without scripts, as `prepare` would remove the build that other tests run. */
async function packedFiles(): Promise<string[]> {
  const dir = scratchDir();
  for (const path of ['.gitignore', 'LICENSE', 'README.md', 'bin', 'docs', 'examples', 'schemas']) {
    cpSync(join(ROOT, path), join(dir, path), { recursive: true });
  }
  for (const path of [...BUILT, ...UNWANTED]) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), '');
  }
  const manifest = { ...JSON.parse(read('package.json')), scripts: {} };
  writeFileSync(join(dir, 'package.json'), JSON.stringify(manifest));
  const args = ['pack', '--dry-run', '--json', '--offline', '--no-update-notifier'];
  const { stdout } = await promisify(execFile)('npm', args, { cwd: dir });
  const [tarball]: any[] = Object.values(JSON.parse(stdout));
  return tarball.files.map(({ path }) => path);
}

it("packs the program, the demo's files and the README's pages, and nothing left lying about", async () => {
  const linked = Array.from(read('README.md').matchAll(/\]\(([\w/.-]+)[#)]/g), ([, path]) => path);
  const needed = ['bin/planlock.js', 'examples/demo/repos.yaml', 'schemas/repos.schema.json'];

  const files = await packedFiles();

  expect(linked).toContain('docs/configuration.md');
  expect([...needed, ...BUILT, ...linked].filter((path) => !files.includes(path))).toEqual([]);
  expect(UNWANTED.filter((path) => files.includes(path))).toEqual([]);
}, 60_000);
