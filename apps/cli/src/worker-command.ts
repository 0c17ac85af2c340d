import type { Command } from 'commander';
import { parseFlagArguments, WORKER_FLAGS } from '#config/flags';
import { loadWorkerSettings } from '#config/load-worker-settings';
import { flagCommand } from './flag-command.js';
import { runService } from './run-service.js';

export function workerCommand(): Command {
  const description = 'run plans, or applies, for servers elsewhere';
  return flagCommand('worker', description, WORKER_FLAGS).action(
    async (_options: unknown, command: Command) => {
      const given = parseFlagArguments(command.args, WORKER_FLAGS);
      const loaded = await loadWorkerSettings(given, process.env);
      await runService(loaded, async (logger) => {
        const { startWorker } = await import('./start-worker.js');
        return startWorker(loaded.settings, logger);
      });
    },
  );
}
