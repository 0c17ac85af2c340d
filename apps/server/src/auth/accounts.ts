import { Injectable } from '@nestjs/common';
import { sha256 } from '#core/digest';
import { openBuffer, sealBuffer } from '#seal/cipher';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Vault, type Sealed } from '../vault/vault.js';
import { Account } from './auth.entities.js';
import type { Grant } from './oauth-client.js';
import { accountIdOf, isVouchedFor, type Identity } from './rights.js';

const sealedGrant = (accountId: string): Sealed => ({
  id: `grant-${sha256(accountId)}`,
  context: `grant:${accountId}`,
});

@Injectable()
export class Accounts {
  constructor(
    private readonly vault: Vault,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async signIn(tx: Transaction, identity: Identity, grant: Grant | null): Promise<string> {
    const id = accountIdOf(identity);
    await tx.save(Account, { id, identity, grant: null, signedInAt: this.runtime.now() });
    if (grant) await this.setGrant(tx, id, grant);
    return id;
  }

  /** Null for someone who must sign in again. */
  async find(tx: Transaction, id: string): Promise<Account | null> {
    const { settings, now } = this.runtime;
    const account = await tx.findOneBy(Account, { id });
    return account && isVouchedFor(account, settings.signIn, now()) ? account : null;
  }

  async findGrant(tx: Transaction, id: string): Promise<Grant | null> {
    const account = await tx.findOneBy(Account, { id });
    const key = await this.vault.findKey(tx, sealedGrant(id));
    if (!account?.grant || !key) return null;
    return JSON.parse(openBuffer(Buffer.from(account.grant, 'base64'), key).toString());
  }

  async setGrant(tx: Transaction, id: string, grant: Grant): Promise<void> {
    const key = await this.vault.createKey(tx, sealedGrant(id));
    const sealed = sealBuffer(Buffer.from(JSON.stringify(grant)), key);
    await tx.update(Account, { id }, { grant: sealed.toString('base64') });
  }

  async dropGrant(tx: Transaction, id: string): Promise<void> {
    await tx.update(Account, { id }, { grant: null });
    await this.vault.destroy(tx, sealedGrant(id).id);
  }

  async remove(tx: Transaction, id: string): Promise<void> {
    await this.dropGrant(tx, id);
    await tx.delete(Account, { id });
  }
}
