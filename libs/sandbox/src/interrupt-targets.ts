import type { ProcessEntry } from './process-table.js';

const ENGINE_PROGRAM = /^(terraform|tofu)[\d._-]*$/;

/**
 * Who gets SIGINT when a command is stopped. While an engine runs, only the engine does: a shell
 * or `tee` that died around it would take it down before it has saved its state, and a wrapper
 * that passed the signal on would make it the second, on which the engine gives up at once.
 */
export function findInterruptTargets(
  table: ProcessEntry[],
  rootPid: number,
  engineProgram: string,
): { pids: number[]; areEngines: boolean } {
  const engines: number[] = [];
  const others: number[] = [];
  const pending = table.filter((entry) => entry.pid === rootPid);
  for (const { pid, program } of pending) {
    if (program === engineProgram || ENGINE_PROGRAM.test(program)) {
      engines.push(pid);
    } else {
      others.push(pid);
      pending.push(...table.filter((entry) => entry.parent === pid));
    }
  }
  const areEngines = engines.length > 0;
  return { pids: areEngines ? engines : others, areEngines };
}
