import {
  applyDecorators,
  BadRequestException,
  createParamDecorator,
  Delete,
  Get,
  HttpCode,
  HttpStatus,
  Post,
  Put,
  UseInterceptors,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request, Response } from 'express';
import { map } from 'rxjs';
import { z } from 'zod';
import type { Endpoint } from '#api/endpoint';
import { API_PREFIX, ENDPOINTS, type Operation } from '#api/endpoints';
import { readBody } from '../common/read-body.js';
import { Access } from './access.js';

const BODY_LIMIT = 64 * 1024;
const METHODS = { get: Get, post: Post, put: Put, delete: Delete };

const Contract = Reflector.createDecorator<Endpoint>();

/** Serves one operation of `/api/v1`, with the path, permission and schemas that `libs/api` gives it. */
export function Route(operation: Operation) {
  const endpoint: Endpoint = ENDPOINTS[operation];
  const { response } = endpoint;
  // Parsing drops undeclared members, so nothing of a record leaves by accident.
  const shape: NestInterceptor = {
    intercept: (_, next) =>
      next
        .handle()
        .pipe(
          map((body: unknown) => (response instanceof z.ZodType ? response.parse(body) : body)),
        ),
  };
  return applyDecorators(
    METHODS[endpoint.method](`${API_PREFIX}/${endpoint.path}`),
    HttpCode(HttpStatus.OK),
    Access(endpoint.permission),
    Contract(endpoint),
    UseInterceptors(shape),
  );
}

/** The operation's `Input`. The body is read only now, after the guard has let the caller in. */
export const Given = createParamDecorator(async (_: unknown, context: ExecutionContext) => {
  const { params, query, body } = new Reflector().get(Contract, context.getHandler());
  const http = context.switchToHttp();
  const request = http.getRequest<Request>();
  return {
    ...(query && validate(query, request.query)),
    ...(body && validate(body, await readJson(request, http.getResponse<Response>()))),
    ...(params && validate(params, request.params)),
  };
});

export async function readJson(request: Request, response: Response): Promise<unknown> {
  const text = (await readBody(request, response, BODY_LIMIT)).toString();
  try {
    return JSON.parse(text || '{}');
  } catch {
    throw new BadRequestException('The body is not JSON.');
  }
}

function validate(schema: z.ZodObject, value: unknown): object {
  const result = schema.strict().safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new BadRequestException(problems.join(' '));
}
