import {
  ForbiddenException,
  Injectable,
  UnauthorizedException,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request, Response } from 'express';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Access } from './access.js';
import { Callers } from './callers.js';
import { findForgery } from './forgery.js';
import { setPrincipal, type Principal } from './principal.js';
import { findRefusal } from './refusal.js';

const AUDITED_PATH_LIMIT = 300;

/** Denies every route that does not declare its `@Access`. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly callers: Callers,
    private readonly database: Database,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const access = this.reflector.get(Access, context.getHandler());
    if (!access) return false;
    if (access === 'public' || access === 'self-checked') return true;

    const http = context.switchToHttp();
    const request = http.getRequest<Request>();
    const caller = await this.callers.identify(request, http.getResponse<Response>());
    if (!caller) {
      throw new UnauthorizedException(
        'Sign in, or send a personal token as Authorization: Bearer, or --api-secret as X-Atlantis-Token.',
      );
    }
    const { principal, csrfToken } = caller;
    const changes = !['GET', 'HEAD'].includes(request.method);
    const refusal =
      findRefusal(principal, access) ??
      (changes && csrfToken !== null
        ? findForgery(request.headers, csrfToken, this.runtime.settings.publicUrl)
        : null);
    if (refusal !== null) {
      if (changes) await this.recordDenial(request, principal, refusal);
      throw new ForbiddenException(refusal);
    }
    setPrincipal(request, principal);
    return true;
  }

  private recordDenial(request: Request, { name, via }: Principal, reason: string): Promise<void> {
    return this.database.transaction((tx) =>
      this.audit.record(tx, {
        actor: name,
        source: via === 'token' || via === 'api-secret' ? 'api' : 'console',
        action: 'access.deny',
        outcome: 'refused',
        subject: {},
        details: {
          method: request.method,
          path: request.path.slice(0, AUDITED_PATH_LIMIT),
          reason,
        },
      }),
    );
  }
}
