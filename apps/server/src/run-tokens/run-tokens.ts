import { Injectable } from '@nestjs/common';
import { sha256 } from '#core/digest';
import { newToken } from '../common/tokens.js';
import type { Transaction } from '../database/database.js';
import { IdentityGrant } from './identity-grant.entity.js';
import { RunToken } from './run-token.entity.js';

/** A token lasts until its run reports or is resolved, not until its lease ends: state must be saved. */
@Injectable()
export class RunTokens {
  async issue(tx: Transaction, grant: Omit<RunToken, 'digest'>): Promise<string> {
    const token = newToken();
    await tx.save(RunToken, { ...grant, digest: sha256(token) });
    return token;
  }

  find(tx: Transaction, token: string): Promise<RunToken | null> {
    return tx.findOneBy(RunToken, { digest: sha256(token) });
  }

  async revoke(tx: Transaction, runId: string): Promise<void> {
    await tx.delete(RunToken, { runId });
    await tx.delete(IdentityGrant, { runId });
  }
}
