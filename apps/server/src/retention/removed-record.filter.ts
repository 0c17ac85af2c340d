import { Catch, HttpStatus, type ArgumentsHost } from '@nestjs/common';
import { BaseExceptionFilter } from '@nestjs/core';
import type { Request, Response } from 'express';
import { EntityNotFoundError } from 'typeorm';

/** Retention may remove a record between two transactions of one API call. */
@Catch(EntityNotFoundError)
export class RemovedRecordFilter extends BaseExceptionFilter {
  override catch(error: EntityNotFoundError, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    if (!http.getRequest<Request>().path.startsWith('/api/')) return super.catch(error, host);
    const body = { statusCode: HttpStatus.NOT_FOUND, message: 'That has just been removed.' };
    http.getResponse<Response>().status(body.statusCode).json(body);
  }
}
