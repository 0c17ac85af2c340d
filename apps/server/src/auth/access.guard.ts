import { timingSafeEqual } from 'node:crypto';
import {
  Injectable,
  ServiceUnavailableException,
  UnauthorizedException,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import { sha256 } from '#core/digest';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Access } from './access.js';

/** Denies every route that does not declare its `@Access`. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  canActivate(context: ExecutionContext): boolean {
    const access = this.reflector.get(Access, context.getHandler());
    if (access !== 'audit') return access === 'public' || access === 'self-checked';
    const { apiSecret } = this.runtime.settings;
    if (apiSecret === null) {
      throw new ServiceUnavailableException('The API is off. Start the server with --api-secret.');
    }
    const given = context.switchToHttp().getRequest<Request>().header('x-atlantis-token') ?? '';
    if (timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(apiSecret)))) return true;
    throw new UnauthorizedException(
      'Send the value of --api-secret in the X-Atlantis-Token header.',
    );
  }
}
