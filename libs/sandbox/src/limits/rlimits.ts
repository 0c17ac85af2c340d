import { existsSync, readFileSync } from 'node:fs';
import type { RunLimits } from '#core/run-limits';

const PRLIMIT = '/usr/bin/prlimit';

/** The kernel counts threads, and an engine or provider has a dozen or more. */
const THREADS_PER_PROCESS = 16;
const SPARE_THREADS = 512;

/** No process may raise what it has inherited. */
function inherited(name: string): number {
  const row = new RegExp(`^Max ${name} +(\\d+)`, 'm');
  return Number(row.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1] ?? Infinity);
}

/**
 * Wraps a command so that the kernel holds what is too quick for the watchdog. Outside
 * a user namespace, the kernel would count the processes of all runs together.
 */
export function withRlimits(
  argv: [string, ...string[]],
  limits: RunLimits,
  hasOwnUser: boolean,
): [string, ...string[]] {
  if (!existsSync(PRLIMIT)) return argv;
  const threads = limits.processes * THREADS_PER_PROCESS + SPARE_THREADS;
  // One byte more, by which a file that was cut short can be told from one that fitted.
  const fileSize = limits.fileSize + 1;
  return [
    PRLIMIT,
    '--core=0',
    ...(fileSize < inherited('file size') ? [`--fsize=${fileSize}`] : []),
    ...(hasOwnUser && threads < inherited('processes') ? [`--nproc=${threads}`] : []),
    '--',
    ...argv,
  ];
}
