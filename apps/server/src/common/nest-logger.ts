import type { LoggerService } from '@nestjs/common';
import type { Logger } from 'pino';

/** Nest's own notes, one for each module and route, are only worth a debug line. */
export function nestLogger(logger: Logger): LoggerService {
  return {
    log: (message: unknown) => logger.debug(String(message)),
    warn: (message: unknown) => logger.warn(String(message)),
    error: (error: unknown) => logger.error({ err: error }, String(error)),
  };
}
