import { pino, type Logger } from 'pino';
import type { LogLevel } from '#config/settings';

export interface Service {
  /** What to log once it runs. */
  ready: { port: number | undefined; message: string };
  /** Waits for running applies. */
  stop(): Promise<void>;
}

/** Runs a server or a worker until a signal comes. */
export async function runService(
  { settings, warnings }: { settings: { logLevel: LogLevel }; warnings: string[] },
  start: (logger: Logger) => Promise<Service>,
): Promise<void> {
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
  const service = await start(logger);
  logger.info({ port: service.ready.port }, service.ready.message);
  logger.info(`Got ${await signalled}. Taking no new work, and waiting for running applies.`);
  await service.stop();
  logger.info('Stopped.');
}
