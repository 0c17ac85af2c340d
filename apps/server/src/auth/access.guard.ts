import {
  ForbiddenException,
  Injectable,
  ServiceUnavailableException,
  UnauthorizedException,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Access } from './access.js';
import { setPrincipal } from './principal.js';
import { isSameSecret } from './same-secret.js';
import { API_SECRET_PRINCIPAL } from './shared-principals.js';

/** Denies every route that does not declare its `@Access`. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  canActivate(context: ExecutionContext): boolean {
    const access = this.reflector.get(Access, context.getHandler());
    if (access === 'public' || access === 'self-checked') return true;
    const { apiSecret } = this.runtime.settings;
    if (apiSecret === null) {
      throw new ServiceUnavailableException('The API is off. Start the server with --api-secret.');
    }
    const request = context.switchToHttp().getRequest<Request>();
    if (!isSameSecret(request.header('x-atlantis-token') ?? '', apiSecret)) {
      throw new UnauthorizedException(
        'Send the value of --api-secret in the X-Atlantis-Token header.',
      );
    }
    if (!API_SECRET_PRINCIPAL.permissions.includes(access)) {
      throw new ForbiddenException('The API secret can only read.');
    }
    setPrincipal(request, API_SECRET_PRINCIPAL);
    return true;
  }
}
