import {
  Catch,
  HttpException,
  HttpStatus,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { Response } from 'express';
import { UnavailableError } from '#core/errors';

type Known = HttpException | UnavailableError;

/** Answers `{statusCode, message}`, unless a route has thrown a body of its own protocol. */
@Catch(HttpException, UnavailableError)
export class ErrorFilter implements ExceptionFilter<Known> {
  catch(error: Known, host: ArgumentsHost): void {
    const response = host.switchToHttp().getResponse<Response>();
    if (response.headersSent) {
      response.destroy();
      return;
    }
    if ('retryAfterMs' in error && error.retryAfterMs !== undefined) {
      response.setHeader('Retry-After', Math.ceil(error.retryAfterMs / 1000));
    }
    const [statusCode, body] =
      error instanceof HttpException
        ? [error.getStatus(), error.getResponse()]
        : [HttpStatus.SERVICE_UNAVAILABLE, error.message];
    const isOwn = typeof body === 'object' && !('message' in body);
    response
      .status(statusCode)
      .type('json')
      .json(isOwn ? body : { statusCode, message: error.message });
  }
}
