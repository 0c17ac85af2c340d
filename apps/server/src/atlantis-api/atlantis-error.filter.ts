import {
  Catch,
  HttpException,
  HttpStatus,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { Response } from 'express';
import { UnavailableError, UserError } from '#core/errors';

/** Answers `{error}`, as Atlantis's API does. */
@Catch(HttpException, UnavailableError, UserError)
export class AtlantisErrorFilter implements ExceptionFilter<Error> {
  catch(error: Error, host: ArgumentsHost): void {
    const response = host.switchToHttp().getResponse<Response>();
    if ('retryAfterMs' in error && typeof error.retryAfterMs === 'number')
      response.setHeader('Retry-After', Math.ceil(error.retryAfterMs / 1000));
    response.status(statusOf(error)).json({ error: error.message });
  }
}

function statusOf(error: Error): number {
  if (error instanceof HttpException) return error.getStatus();
  return error instanceof UserError ? HttpStatus.BAD_REQUEST : HttpStatus.SERVICE_UNAVAILABLE;
}
