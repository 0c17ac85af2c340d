// Everything that CI checks, from a fresh clone. Arguments go on to vitest.
import { compile } from './lib/compile.js';
import { installDependencies } from './lib/install.js';
import { npmScript, step, stepAlongside } from './lib/steps.js';

installDependencies();
// First, as the checks below need the console's generated types.
compile();
step('Linting', npmScript('lint'));
await Promise.all([
  stepAlongside('Checking formatting', npmScript('check:format'), {
    remedy: 'Some files are not formatted. Run: npm run format',
  }),
  stepAlongside('Checking import rules', npmScript('check:imports')),
]);
step('Testing', ['vitest', 'run', ...process.argv.slice(2)]);
