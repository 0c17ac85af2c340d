import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Installation } from '../vault/installation.js';
import type { Principal } from './principal.js';
import { isSameSecret } from './same-secret.js';
import { sharedLoginPrincipal } from './shared-principals.js';
import { Throttle } from './throttle.js';

export interface SharedUser {
  principal: Principal;
  /** Changes with the password, which so ends the sessions that it started. */
  version: string;
  /** For callers with a Basic header, who have no session to keep one in. */
  csrfToken: string;
}

@Injectable()
export class SharedLogin {
  readonly user: SharedUser | null;

  constructor(
    private readonly throttle: Throttle,
    installation: Installation,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    const login = runtime.settings.signIn.sharedLogin;
    this.user = login && {
      principal: sharedLoginPrincipal(login.username),
      version: installation.keyedDigest(['shared-login', login]),
      csrfToken: installation.keyedDigest(['shared-login-csrf', login]),
    };
  }

  /** `given` is `username:password`. */
  async check(request: Request, given: string): Promise<SharedUser | null> {
    const login = this.runtime.settings.signIn.sharedLogin;
    const isRight = login !== null && isSameSecret(given, `${login.username}:${login.password}`);
    return (await this.throttle.guess(request, 'password', isRight)) ? this.user : null;
  }
}
