import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { BIN, NO_DOWNLOADS } from '../support/cluster/node-process.js';
import { eventually } from '../support/e2e/eventually.js';
import { tools } from '../support/tools.js';
import { imageVariables } from './image.js';

/** From a container's host names, ports and mount paths to this machine's. */
export type Places = Record<string, string>;

export function relocate(text: string, places: Places): string {
  const names = Object.keys(places).toSorted((a, b) => b.length - a.length);
  const pattern = names.map((name) => name.replaceAll('.', '\\.')).join('|');
  // Whole names only: a port's digits may occur in a secret.
  return text.replace(new RegExp(`(?<![\\w.-])(?:${pattern})(?![\\w.-])`, 'g'), (at) => places[at]);
}

interface Container {
  args: string[];
  env: Record<string, string>;
  places: Places;
  /** Rejects until it is ready. */
  probe: () => Promise<unknown>;
}

/** Starts what the image would, as a plain process on loopback that ends with the test. */
export async function startContainer({ args, env, places, probe }: Container) {
  const variables = Object.entries({ ...imageVariables('ENV'), ...env }).map(([name, value]) => [
    name,
    relocate(value, places),
  ]);
  const child = spawn(process.execPath, [BIN, ...args.map((arg) => relocate(arg, places))], {
    env: {
      ...NO_DOWNLOADS,
      ...Object.fromEntries(variables),
      PATH: tools.path,
      PLANLOCK_HOST: '127.0.0.1',
    },
  });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  let log = '';
  for (const output of [child.stdout, child.stderr]) output.on('data', (chunk) => (log += chunk));

  let fault;
  await eventually(
    () => {
      if (child.exitCode !== null) throw new Error(`${args.join(' ')} exited:\n${log}`);
      return probe().then(
        () => true,
        (error) => void (fault = error),
      );
    },
    () => `${args.join(' ')} did not become ready (${fault}):\n${log}`,
  );
  return {
    log: () => log,
    /** Resolves with the exit code. */
    async terminate(): Promise<number> {
      child.kill('SIGTERM');
      return (await closed)[0];
    },
  };
}

/** Flags as the variables that set them. */
export function asVariables(flags: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(flags).map(([name, value]) => [
      `PLANLOCK_${name.toUpperCase().replaceAll('-', '_')}`,
      value,
    ]),
  );
}
