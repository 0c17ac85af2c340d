import { Injectable, ServiceUnavailableException, UnauthorizedException } from '@nestjs/common';
import type { Request, Response } from 'express';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Accounts } from './accounts.js';
import { ApiTokens } from './api-tokens.js';
import type { Account, ApiToken } from './auth.entities.js';
import { bearerTokenOf } from './bearer-token.js';
import { ForgeAccess } from './forge-access.js';
import type { Principal } from './principal.js';
import { nameOf, rightsOf } from './rights.js';
import { isSameSecret } from './same-secret.js';
import { SessionCookies } from './session-cookies.js';
import { SharedLogin } from './shared-login.js';
import { API_SECRET_PRINCIPAL } from './shared-principals.js';
import { Throttle } from './throttle.js';

export interface IdentifiedCaller {
  principal: Principal;
  /** Null for credentials that a browser never sends unasked. */
  csrfToken: string | null;
}

/** Works out who is behind a request. */
@Injectable()
export class Callers {
  constructor(
    private readonly database: Database,
    private readonly accounts: Accounts,
    private readonly tokens: ApiTokens,
    private readonly cookies: SessionCookies,
    private readonly sharedLogin: SharedLogin,
    private readonly access: ForgeAccess,
    private readonly throttle: Throttle,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Null for someone signed out. Wrong credentials in a header throw. */
  async identify(request: Request, response: Response): Promise<IdentifiedCaller | null> {
    const apiSecret = request.header('x-atlantis-token');
    if (apiSecret !== undefined) return this.byApiSecret(request, apiSecret);
    const authorization = request.header('authorization') ?? '';
    const token = bearerTokenOf(request);
    if (token && ApiTokens.looksLikeOne(token)) return this.byToken(request, token);
    // Any other `Authorization` may be meant for a proxy in front, so the session comes first.
    const signedIn = await this.bySession(request, response);
    const [, basic] = /^Basic +(\S+)$/i.exec(authorization) ?? [];
    return signedIn ?? (basic && this.sharedLogin.user ? this.byPassword(request, basic) : null);
  }

  /** For the routes that take nothing else. */
  async requireApiSecret(request: Request): Promise<void> {
    const given = request.header('x-atlantis-token');
    if (given === undefined && this.runtime.settings.apiSecret !== null)
      throw new UnauthorizedException('Send the value of --api-secret as X-Atlantis-Token.');
    await this.byApiSecret(request, given ?? '');
  }

  async bySession(request: Request, response: Response): Promise<IdentifiedCaller | null> {
    await this.cookies.load(request, response);
    const { signedIn } = request.session;
    if (!signedIn) return null;
    const { csrfToken } = signedIn;
    if ('sharedLogin' in signedIn) {
      const { user } = this.sharedLogin;
      return user?.version === signedIn.sharedLogin ? { ...user, csrfToken } : null;
    }
    const account = await this.findAccount(signedIn.accountId);
    return account && { principal: this.principalFor(account, null), csrfToken };
  }

  private async byApiSecret(request: Request, given: string): Promise<IdentifiedCaller> {
    const { apiSecret } = this.runtime.settings;
    if (apiSecret === null) {
      throw new ServiceUnavailableException(
        'X-Atlantis-Token is off. Start the server with --api-secret.',
      );
    }
    const isRight = isSameSecret(given, apiSecret);
    if (await this.throttle.guess(request, 'api-secret', isRight)) {
      return { principal: API_SECRET_PRINCIPAL, csrfToken: null };
    }
    throw new UnauthorizedException(
      'The X-Atlantis-Token header is not the value of --api-secret.',
    );
  }

  private async byPassword(request: Request, encoded: string): Promise<IdentifiedCaller> {
    const user = await this.sharedLogin.check(request, Buffer.from(encoded, 'base64').toString());
    if (!user) throw new UnauthorizedException('Wrong user name or password.');
    return user;
  }

  private async byToken(request: Request, secret: string): Promise<IdentifiedCaller> {
    const token = await this.database.transaction((tx) => this.tokens.use(tx, secret));
    if (!token) {
      // A token is too long to guess, so a valid one never pays for another's failures.
      await this.throttle.guess(request, 'token', false);
      throw new UnauthorizedException('This token is unknown, revoked or expired.');
    }
    const account = await this.findAccount(token.accountId);
    if (!account || !(await this.access.confirm(account))) {
      throw new UnauthorizedException('This token works again once its owner has signed in.');
    }
    return { principal: this.principalFor(account, token), csrfToken: null };
  }

  private findAccount(id: string): Promise<Account | null> {
    return this.database.transaction((tx) => this.accounts.find(tx, id));
  }

  private principalFor(account: Account, token: ApiToken | null): Principal {
    const { identity } = account;
    const { roles, scopes, forgeUsers } = rightsOf(identity, this.runtime.settings.signIn);
    const userFor = (repoId: string) =>
      forgeUsers.find(({ host }) => repoId.startsWith(`${host}/`));
    return {
      name: nameOf(identity),
      via: token ? 'token' : identity.via,
      roles,
      permissions: token
        ? scopes.filter((scope) => token.scopes.includes(scope))
        : [...scopes, 'account'],
      forgeUser: (repoId) => userFor(repoId)?.login ?? null,
      accessTo: async (repoId, options) => {
        const user = userFor(repoId);
        return user ? this.access.of(account, user, repoId, options?.fresh ?? false) : 'none';
      },
    };
  }
}
