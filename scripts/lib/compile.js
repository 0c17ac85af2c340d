import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { root, step } from './steps.js';

export function compile() {
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  step('Checking types and building', ['tsc', '--project', 'tsconfig.json']);
  step("Generating the console's API types", ['node', 'scripts/api-types.js']);
  step("Checking the console's types", ['tsc', '--project', 'apps/web']);
  step('Bundling the console', ['vite', 'build', 'apps/web', '--logLevel', 'warn']);
}
