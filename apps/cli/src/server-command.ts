import type { Command } from 'commander';
import { parseFlagArguments, SERVER_FLAGS } from '#config/flags';
import { loadServerSettings } from '#config/load-settings';
import { flagCommand } from './flag-command.js';
import { runService } from './run-service.js';

export function serverCommand(): Command {
  const description = 'plan and apply from pull requests';
  return flagCommand('server', description, SERVER_FLAGS).action(
    async (_options: unknown, command: Command) => {
      const given = parseFlagArguments(command.args, SERVER_FLAGS);
      const loaded = await loadServerSettings(given, process.env);
      await runService(loaded, async (logger) => {
        // Loading the server takes a second, which `--help` and a mistyped flag need not wait for.
        const { startServer } = await import('./start-server.js');
        return startServer(loaded.settings, logger);
      });
    },
  );
}
