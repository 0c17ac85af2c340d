import { Injectable, UnauthorizedException } from '@nestjs/common';
import type { Request } from 'express';
import type { Phase } from '#core/workflow';
import { bearerTokenOf } from '../auth/bearer-token.js';
import { isSameSecret } from '../auth/same-secret.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';

/** Tokens are long and random, so guesses need no throttle, which could lock real workers out. */
@Injectable()
export class WorkerTokens {
  constructor(@InjectRuntime() private readonly runtime: Runtime) {}

  roleOf(request: Request): Phase {
    const given = bearerTokenOf(request) ?? '';
    const { workerTokens } = this.runtime.settings;
    const role = (['plan', 'apply'] as const).find((phase) =>
      workerTokens[phase].some((token) => isSameSecret(given, token)),
    );
    if (role) return role;
    throw new UnauthorizedException(
      "The server does not know this --worker-token. Give the worker one of the server's --plan-worker-token or --apply-worker-token.",
    );
  }
}
