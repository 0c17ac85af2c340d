import { Controller, ForbiddenException, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import type { Output } from '#api/endpoints';
import { Callers } from '../auth/callers.js';
import { findForgery } from '../auth/forgery.js';
import { Route } from '../auth/route.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Providers } from './providers.js';
import { SignIns } from './sign-ins.js';

const PASSWORD = { kind: 'password', label: 'the shared login', path: 'auth/password' } as const;

@Controller()
export class SessionController {
  constructor(
    private readonly callers: Callers,
    private readonly providers: Providers,
    private readonly signIns: SignIns,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Route('getSession')
  async read(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Output<'getSession'>> {
    const caller = await this.callers.identify(request, response);
    const user = caller?.principal;
    const redirects = this.providers.all.map(
      ({ id, label }) => ({ kind: 'redirect', label, path: `auth/${id}` }) as const,
    );
    return {
      user: user ? { ...user, roles: [...user.roles], permissions: [...user.permissions] } : null,
      csrfToken: caller?.csrfToken ?? null,
      signInMethods: [
        ...redirects,
        ...(this.runtime.settings.signIn.sharedLogin ? [PASSWORD] : []),
      ],
    };
  }

  @Route('endSession')
  async end(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Output<'endSession'>> {
    const caller = await this.callers.bySession(request, response);
    if (!caller?.csrfToken) return {};
    const forgery = findForgery(request.headers, caller.csrfToken, this.runtime.settings.publicUrl);
    if (forgery !== null) throw new ForbiddenException(forgery);
    await this.signIns.end(request, response, caller.principal);
    return {};
  }
}
