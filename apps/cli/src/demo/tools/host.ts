import { execFile } from 'node:child_process';
import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { platformOf, type Platform } from './catalog.js';

/** The machine that tools are installed on, and the person who waits for them. */
export interface Host {
  platform: Platform;
  env: NodeJS.ProcessEnv;
  isRoot: boolean;
  report: (progress: string) => void;
}

export function thisHost(report: Host['report']): Host {
  const isRoot = process.getuid?.() === 0;
  return { platform: platformOf(process), env: process.env, isRoot, report };
}

export function pathDirectories(host: Host): string[] {
  return (host.env.PATH ?? '').split(delimiter).filter((dir) => isAbsolute(dir));
}

export function findOnPath(host: Host, name: string): string | undefined {
  return pathDirectories(host)
    .map((dir) => join(dir, name))
    .find(isExecutable);
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Whether an unrelated user may enter the directory or run the file, by its name and its target. */
export function isOpenToOthers(path: string): boolean {
  return [path, realpathSync(path)]
    .flatMap(withAncestors)
    .every((step) => (statSync(step).mode & constants.S_IXOTH) !== 0);
}

function withAncestors(path: string): string[] {
  return path === dirname(path) ? [path] : [path, ...withAncestors(dirname(path))];
}

/** Resolves with the standard output, or rejects with the end of the complaint on one line. */
export function run(
  file: string,
  args: string[],
  options: { env: NodeJS.ProcessEnv; timeout: number },
): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(file, args, { ...options, maxBuffer: 2 ** 26 }, (error, out, err) => {
      if (!error) return resolve(out);
      const complaint = err.trim() || out.trim() || error.message;
      reject(new Error(complaint.replaceAll(/\s+/g, ' ').slice(-300)));
    });
    child.stdin?.end();
  });
}

/** Announces a slow step, and shows that it is still alive. */
export async function withProgress<T>(host: Host, step: string, work: () => Promise<T>) {
  const started = Date.now();
  host.report(`${step}...`);
  const timer = setInterval(() => {
    host.report(`  still working (${Math.round((Date.now() - started) / 1000)} s)`);
  }, 10_000);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
