import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a program in the project's root with its output shown. Exits if the program fails. */
export function step(title, [program, ...args], { env, remedy } = {}) {
  console.error(`==> ${title}`);
  const { status, error } = spawnSync(program, args, optionsWith(env));
  if (error) fail(`Cannot run ${program} (${error.code}). Run: npm ci`);
  if (status !== 0) fail(remedy ?? `Failed: ${title}`);
}

/** The same, for programs that use one core each and can run side by side. */
export async function stepAlongside(title, [program, ...args], { env, remedy } = {}) {
  console.error(`==> ${title}`);
  const [status] = await once(spawn(program, args, optionsWith(env)), 'exit');
  if (status !== 0) fail(remedy ?? `Failed: ${title}`);
}

function optionsWith(env) {
  const PATH = [join(root, 'node_modules', '.bin'), process.env.PATH].join(delimiter);
  return { cwd: root, env: { ...process.env, PATH, ...env }, stdio: 'inherit' };
}

export function npmScript(name) {
  return ['npm', 'run', '--silent', name];
}
