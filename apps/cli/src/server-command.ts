import type { Command } from 'commander';
import { pino } from 'pino';
import { parseFlagArguments, SERVER_FLAGS } from '#config/flags';
import { loadServerSettings } from '#config/load-settings';
import { flagCommand } from './flag-command.js';

export function serverCommand(): Command {
  const description = 'plan and apply from pull requests, with workers in the same process';
  return flagCommand('server', description, SERVER_FLAGS).action(
    async (_options: unknown, command: Command) => serve(command.args),
  );
}

async function serve(argv: string[]): Promise<void> {
  const given = parseFlagArguments(argv, SERVER_FLAGS);
  const { settings, warnings } = await loadServerSettings(given, process.env);
  const logger = pino({
    level: settings.logLevel,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  for (const warning of warnings) logger.warn(warning);

  // A repeated signal changes nothing: only SIGKILL cuts an apply off.
  const signalled = new Promise<string>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve(signal));
  });
  // Loading the server takes a second, which `--help` and a mistyped flag need not wait for.
  const { startSingleMachine } = await import('./single-machine.js');
  const running = await startSingleMachine({ settings, logger, env: process.env });
  const address = settings.publicUrl ?? `http://${settings.host ?? 'localhost'}:${running.port}`;
  logger.info({ port: running.port }, `Ready. Send webhooks to ${address}/events`);

  logger.info(`Got ${await signalled}. Taking no new work, and waiting for running applies.`);
  await running.stop();
  logger.info('Stopped.');
}
