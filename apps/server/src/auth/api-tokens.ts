import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import { sha256 } from '#core/digest';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { newToken } from '../common/tokens.js';
import type { Transaction } from '../database/database.js';
import { ApiToken } from './auth.entities.js';
import type { Scope } from './rights.js';

const DAY_MS = 24 * 3_600_000;
/** Saves a write for each request. */
const LAST_USE_PRECISION_MS = 60_000;
/** Lets secret scanners recognise a leaked token. */
const PREFIX = 'planlock_';

@Injectable()
export class ApiTokens {
  constructor(@InjectRuntime() private readonly runtime: Runtime) {}

  static looksLikeOne(text: string): boolean {
    return text.startsWith(PREFIX);
  }

  async create(
    tx: Transaction,
    accountId: string,
    wanted: { name: string; scopes: Scope[]; expiresInDays: number },
  ): Promise<{ token: ApiToken; secret: string }> {
    const secret = PREFIX + newToken();
    const createdAt = this.runtime.now();
    const token: ApiToken = {
      id: randomUUID(),
      digest: sha256(secret),
      accountId,
      name: wanted.name,
      scopes: [...new Set(wanted.scopes)],
      createdAt,
      expiresAt: createdAt + wanted.expiresInDays * DAY_MS,
      lastUsedAt: null,
    };
    await tx.insert(ApiToken, token);
    return { token, secret };
  }

  /** Newest first. */
  list(tx: Transaction, accountId: string): Promise<ApiToken[]> {
    return tx.find(ApiToken, {
      where: { accountId, expiresAt: MoreThan(this.runtime.now()) },
      order: { createdAt: 'DESC', id: 'ASC' },
    });
  }

  async revoke(tx: Transaction, accountId: string, id: string): Promise<ApiToken | null> {
    const token = await tx.findOneBy(ApiToken, { id, accountId });
    if (token) await tx.delete(ApiToken, { id });
    return token;
  }

  async use(tx: Transaction, secret: string): Promise<ApiToken | null> {
    const now = this.runtime.now();
    const token = await tx.findOneBy(ApiToken, {
      digest: sha256(secret),
      expiresAt: MoreThan(now),
    });
    if (token && now - (token.lastUsedAt ?? 0) >= LAST_USE_PRECISION_MS) {
      await tx.update(ApiToken, { id: token.id }, { lastUsedAt: now });
    }
    return token;
  }
}
