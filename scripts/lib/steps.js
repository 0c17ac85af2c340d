import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a program in the project's root with its output shown. Exits if the program fails. */
export function step(title, [program, ...args], { env = {}, remedy } = {}) {
  console.error(`==> ${title}`);
  const PATH = [join(root, 'node_modules', '.bin'), process.env.PATH].join(delimiter);
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    env: { ...process.env, PATH, ...env },
    stdio: 'inherit',
  });
  if (error) fail(`Cannot run ${program} (${error.code}). Run: npm ci`);
  if (status !== 0) fail(remedy ?? `Failed: ${title}`);
}

export function npmScript(name) {
  return ['npm', 'run', '--silent', name];
}
