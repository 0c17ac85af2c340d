import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fail, root, step } from './steps.js';

/** Makes node_modules fit the lock file and this Node.js. Does nothing if it already does. */
export function installDependencies() {
  assertNodeVersion();
  if (!matchesLockFile()) {
    // Without scripts, so that the slow part below can be named, and the build is not done twice.
    const options = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
    step('Installing dependencies', ['npm', 'ci', ...options, '--loglevel=error'], {
      remedy: 'Cannot install the dependencies. Fix what npm reports above, then try again.',
    });
  }
  if (!sqliteLoads()) buildSqlite();
}

function assertNodeVersion() {
  const { engines } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const minimum = engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(minimum, 'en', { numeric: true }) < 0) {
    fail(
      `This is Node.js ${process.versions.node}. Install ${minimum} or newer: https://nodejs.org`,
    );
  }
}

/** By content, as a checkout of another branch and back makes an unchanged lock file look new. */
function matchesLockFile() {
  const record = join(root, 'node_modules', '.package-lock.json');
  if (!existsSync(record)) return false;
  const [wanted, installed] = [join(root, 'package-lock.json'), record].map(
    (file) => JSON.parse(readFileSync(file, 'utf8')).packages,
  );
  return Object.entries(wanted).every(([path, { version, optional }]) =>
    path in installed ? installed[path].version === version : path === '' || optional,
  );
}

function sqliteLoads() {
  const probe = "new (require('better-sqlite3'))(':memory:')";
  return spawnSync(process.execPath, ['--eval', probe], { cwd: root }).status === 0;
}

function buildSqlite() {
  const compilers =
    process.platform === 'darwin'
      ? 'xcode-select --install'
      : 'sudo apt-get install -y python3 make g++ (or the like for your system)';
  step(
    'Setting up SQLite. With no ready build it is compiled, unoptimised to take under a minute;\n' +
      '    for production use, run `npm rebuild better-sqlite3` afterwards.',
    ['npm', 'rebuild', 'better-sqlite3', '--ignore-scripts=false', '--loglevel=error'],
    {
      env: { CFLAGS: '-O0', CXXFLAGS: '-O0', JOBS: String(availableParallelism()) },
      remedy: `Cannot build better-sqlite3, which needs a C++ compiler. Run: ${compilers}`,
    },
  );
}
