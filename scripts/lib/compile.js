import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { root, step } from './steps.js';

// By path: `typescript`, which the import check and the API types need as a library, has a `tsc`
// too, and that takes ten times as long.
const TSC = ['node', 'node_modules/typescript-native/bin/tsc'];

export function compile() {
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  step('Checking types and building', [...TSC, '--project', 'tsconfig.json']);
  step("Generating the console's API types", ['node', 'scripts/api-types.js']);
  step("Checking the console's types", [...TSC, '--project', 'apps/web']);
  step('Bundling the console', ['vite', 'build', 'apps/web', '--logLevel', 'warn']);
}
