// `planlock demo` from a fresh clone.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compile } from './lib/compile.js';
import { installDependencies } from './lib/install.js';
import { root } from './lib/steps.js';

installDependencies();
compile();

// In this process, so that signals reach the demo and its exit code is ours.
const command = join(root, 'bin', 'planlock.js');
process.argv.splice(1, 1, command, 'demo');
await import(pathToFileURL(command).href);
