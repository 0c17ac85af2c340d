import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { root, step } from './steps.js';

export function compile() {
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  step('Checking types and building', ['tsc', '--project', 'tsconfig.json']);
}
