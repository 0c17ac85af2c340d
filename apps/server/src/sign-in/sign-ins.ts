import { ForbiddenException, Injectable, UnauthorizedException } from '@nestjs/common';
import type { Request, Response } from 'express';
import { AuditLog } from '../audit/audit-log.js';
import { Accounts } from '../auth/accounts.js';
import type { Grant } from '../auth/oauth-client.js';
import type { Principal } from '../auth/principal.js';
import { accountIdOf, nameOf, rightsOf, type Identity } from '../auth/rights.js';
import { SessionCookies } from '../auth/session-cookies.js';
import { SharedLogin } from '../auth/shared-login.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';

interface SessionEvent {
  action: 'session.start' | 'session.end';
  actor: string;
  outcome: 'ok' | 'refused';
  details: object;
}

/** Starts and ends sessions, each with its audit event. */
@Injectable()
export class SignIns {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
    private readonly accounts: Accounts,
    private readonly cookies: SessionCookies,
    private readonly sharedLogin: SharedLogin,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async asPerson(request: Request, identity: Identity, grant: Grant | null): Promise<void> {
    const { roles } = rightsOf(identity, this.runtime.settings.signIn);
    const actor = nameOf(identity);
    const accountId = accountIdOf(identity);
    const outcome = roles.length > 0 ? 'ok' : 'refused';
    await this.database.transaction(async (tx) => {
      // Even when refused, so that their tokens and other sessions lose the groups that they lost.
      await this.accounts.signIn(tx, identity, outcome === 'ok' ? grant : null);
      const details = { via: identity.via, account: accountId, roles };
      await this.record(tx, request, { action: 'session.start', actor, outcome, details });
    });
    if (outcome === 'refused') {
      throw new ForbiddenException(`${actor} has no role here. Ask whoever runs Planlock for one.`);
    }
    await this.cookies.start(request, { accountId });
  }

  async withPassword(request: Request, username: string, password: string): Promise<void> {
    const user = await this.sharedLogin.check(request, `${username}:${password}`);
    await this.database.transaction((tx) =>
      this.record(tx, request, {
        action: 'session.start',
        // What was typed as a name may be a password.
        actor: user?.principal.name ?? 'shared:',
        outcome: user ? 'ok' : 'refused',
        details: { via: 'shared-login' },
      }),
    );
    if (!user) throw new UnauthorizedException('Wrong user name or password.');
    await this.cookies.start(request, { sharedLogin: user.version });
  }

  async end(request: Request, response: Response, { name, via }: Principal): Promise<void> {
    await this.cookies.end(request, response);
    await this.database.transaction((tx) =>
      this.record(tx, request, {
        action: 'session.end',
        actor: name,
        outcome: 'ok',
        details: { via },
      }),
    );
  }

  private record(tx: Transaction, request: Request, event: SessionEvent): Promise<void> {
    const details = { ...event.details, address: request.ip };
    return this.audit.record(tx, { ...event, source: 'console', subject: {}, details });
  }
}
