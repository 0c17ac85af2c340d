import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { scratchDir } from './support/scratch-dir.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const VITEST = "import { expect, it } from 'vitest';";

const FAULTS = [
  ['no-floating-promises', 'floating.ts', 'Promise.resolve(1);'],
  ['no-misused-promises', 'misused.ts', '[1].forEach(async () => {});'],
  ['no-explicit-any', 'any.ts', 'export const a: any = 1;'],
  ['no-debugger', 'correctness.ts', 'debugger;'],
  ['no-useless-concat', 'suspicious.ts', "export const a = 'a' + 'b';"],
  ['no-disabled-tests', 'skip.spec.ts', `${VITEST} it.skip('a', () => expect(1).toBe(1));`],
  ['no-focused-tests', 'only.spec.ts', `${VITEST} it.only('a', () => expect(1).toBe(1));`],
  ['warn-todo', 'todo.spec.ts', `${VITEST} it.todo('a');`],
  ['expect-expect', 'empty.spec.ts', `${VITEST} it('a', () => {});`],
];

it('catches each fault that it is set up for', () => {
  const dir = scratchDir();
  for (const name of ['.oxlintrc.json', 'tsconfig.json', 'package.json']) {
    copyFileSync(join(root, name), join(dir, name));
  }
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'));
  mkdirSync(join(dir, 'libs'));
  for (const [, file, code] of FAULTS) writeFileSync(join(dir, 'libs', file), code);

  const args = ['--type-aware', '--format', 'json', 'libs'];
  const lint = spawnSync(join(root, 'node_modules/.bin/oxlint'), args, { cwd: dir });

  const found = JSON.parse(lint.stdout.toString()).diagnostics.map(
    ({ code, filename }) => `${/\((.+)\)/.exec(code)?.[1]} ${filename}`,
  );
  expect(found).toEqual(
    expect.arrayContaining(FAULTS.map(([rule, file]) => `${rule} libs/${file}`)),
  );
  expect(lint.status).toBe(1);
});
