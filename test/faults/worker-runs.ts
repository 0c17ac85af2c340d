import type { NodeProcess } from '../support/cluster/node-process.js';

const ENDINGS = /^(Run finished|Run dropped|A run was left unreported)/;

/** The directories of the runs that a worker is busy with, as its own log tells. */
export function runsOn(worker: NodeProcess): string[] {
  if (!worker.isRunning) return [];
  const runs = new Map<string, string>();
  const sinceStart = worker.log.slice(worker.log.lastIndexOf('"msg":"Ready'));
  for (const line of sinceStart.match(/^\{.*"runId".*\}$/gm) ?? []) {
    const { runId, dir, msg } = JSON.parse(line);
    if (msg === 'Run started') runs.set(runId, dir);
    if (ENDINGS.test(msg)) runs.delete(runId);
  }
  return [...runs.values()];
}
