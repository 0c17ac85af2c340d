import { Injectable } from '@nestjs/common';
import { LessThanOrEqual } from 'typeorm';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Accounts } from './accounts.js';
import { Account, ApiToken, StoredSession } from './auth.entities.js';

/** Removes what has expired, and with it the forge tokens that nothing needs any more. */
@Injectable()
export class Pruner {
  constructor(
    private readonly database: Database,
    private readonly accounts: Accounts,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  prune(): Promise<void> {
    const now = this.runtime.now();
    const signedInAt = LessThanOrEqual(now - this.runtime.settings.signIn.sessionTtlMs);
    return this.database.transaction(async (tx) => {
      await tx.delete(StoredSession, { expiresAt: LessThanOrEqual(now) });
      await tx.delete(ApiToken, { expiresAt: LessThanOrEqual(now) });
      for (const { id } of await tx.findBy(Account, { signedInAt })) {
        if (!(await tx.existsBy(ApiToken, { accountId: id }))) await this.accounts.remove(tx, id);
      }
    });
  }
}
