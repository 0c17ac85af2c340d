import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Response } from 'express';
import { UserError } from '#core/errors';
import { LeaseLostError } from '#core/run-gateway';
import { STATUS_OF } from '#core/worker-protocol';
import { ArtifactMissingError } from '#seal/artifact-store';

/** The faults that a worker should not try again. */
@Catch(LeaseLostError, UserError, ArtifactMissingError)
export class WorkerErrorFilter implements ExceptionFilter<Error> {
  catch(error: Error, host: ArgumentsHost): void {
    const statusCode = error instanceof LeaseLostError ? STATUS_OF.leaseLost : STATUS_OF.userError;
    const response = host.switchToHttp().getResponse<Response>();
    response.status(statusCode).json({ statusCode, message: error.message });
  }
}
