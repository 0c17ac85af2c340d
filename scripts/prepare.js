// npm runs this on `npm ci`, `npm pack`, and an install from git.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from './lib/compile.js';
import { root } from './lib/steps.js';

const isInstall = ['ci', 'install'].includes(process.env.npm_command);
const hasCompiler = existsSync(join(root, 'node_modules', 'typescript'));

// `npm ci --omit=dev` has no compiler, and runs beside a build that was made before.
if (hasCompiler || !isInstall) compile();
