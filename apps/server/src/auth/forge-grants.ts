import { Injectable } from '@nestjs/common';
import { refreshTokenGrant, ResponseBodyError } from 'openid-client';
import { TokenRejectedError } from '#forge/forge';
import type { ForgeUsers } from '#forge/forge-users';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Accounts } from './accounts.js';
import { forgeOAuthClient, grantOf, type Grant } from './oauth-client.js';

/** The user must sign in again. */
export class GrantEndedError extends Error {}

/** Calls a forge as one of its users. */
@Injectable()
export class ForgeGrants {
  /** A refresh token may work only once, so callers share one renewal. */
  private readonly renewals = new Map<string, Promise<Grant>>();

  constructor(
    private readonly database: Database,
    private readonly accounts: Accounts,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async use<T>(id: string, forge: ForgeUsers, call: (token: string) => Promise<T>): Promise<T> {
    const { accessToken } = await this.read(id);
    try {
      return await call(accessToken);
    } catch (error) {
      if (!(error instanceof TokenRejectedError)) throw error;
    }
    const renewal =
      this.renewals.get(id) ??
      this.renew(id, forge, accessToken).finally(() => this.renewals.delete(id));
    this.renewals.set(id, renewal);
    return call((await renewal).accessToken);
  }

  async end(id: string): Promise<never> {
    await this.database.transaction((tx) => this.accounts.dropGrant(tx, id));
    throw new GrantEndedError();
  }

  private async read(id: string): Promise<Grant> {
    const grant = await this.database.transaction((tx) => this.accounts.findGrant(tx, id));
    if (!grant) throw new GrantEndedError();
    return grant;
  }

  private async renew(id: string, forge: ForgeUsers, rejected: string): Promise<Grant> {
    const grant = await this.read(id);
    if (grant.accessToken !== rejected) return grant;
    const client = this.runtime.settings.signIn.forgeClients[forge.host];
    if (!client || grant.refreshToken === null) return this.end(id);
    const tokens = await refreshTokenGrant(
      forgeOAuthClient(forge.oauth, client),
      grant.refreshToken,
    ).catch((error: unknown) => {
      if (error instanceof ResponseBodyError && [400, 401].includes(error.status)) {
        return this.end(id);
      }
      throw error;
    });
    const renewed = grantOf(tokens, grant);
    await this.database.transaction((tx) => this.accounts.setGrant(tx, id, renewed));
    return renewed;
  }
}
