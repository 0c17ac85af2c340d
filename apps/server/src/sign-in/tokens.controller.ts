import {
  BadRequestException,
  ConflictException,
  Controller,
  ForbiddenException,
  NotFoundException,
  Req,
} from '@nestjs/common';
import type { Request } from 'express';
import type { Input, Output } from '#api/endpoints';
import { AuditLog } from '../audit/audit-log.js';
import { ApiTokens } from '../auth/api-tokens.js';
import type { ApiToken } from '../auth/auth.entities.js';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { iso, isoOrNull } from '../common/iso-time.js';
import { Database, type Transaction } from '../database/database.js';

const MAX_TOKENS = 100;

function describe({ id, name, scopes, createdAt, expiresAt, lastUsedAt }: ApiToken) {
  const times = { createdAt: iso(createdAt), expiresAt: iso(expiresAt) };
  return { id, name, scopes, ...times, lastUsedAt: isoOrNull(lastUsedAt) };
}

function ownerOf({ session: { signedIn } }: Request): string {
  if (signedIn && 'accountId' in signedIn) return signedIn.accountId;
  throw new Error("The account permission needs a person's session.");
}

@Controller()
export class TokensController {
  constructor(
    private readonly database: Database,
    private readonly tokens: ApiTokens,
    private readonly audit: AuditLog,
  ) {}

  @Route('listTokens')
  async list(
    @Req() request: Request,
    @Given() { cursor, limit }: Input<'listTokens'>,
  ): Promise<Output<'listTokens'>> {
    const all = await this.database.transaction((tx) => this.tokens.list(tx, ownerOf(request)));
    const first = cursor === undefined ? 0 : all.findIndex(({ id }) => id === cursor);
    if (first < 0) throw new BadRequestException('The cursor is out of date. Start again.');
    return {
      items: all.slice(first, first + limit).map(describe),
      next: all[first + limit]?.id ?? null,
    };
  }

  @Route('createToken')
  create(
    @Req() request: Request,
    @Caller() caller: Principal,
    @Given() wanted: Input<'createToken'>,
  ): Promise<Output<'createToken'>> {
    const beyond = wanted.scopes.find((scope) => !caller.permissions.includes(scope));
    if (beyond) throw new ForbiddenException(`Your roles do not allow the ${beyond} scope.`);
    const owner = ownerOf(request);
    return this.database.transaction(async (tx) => {
      if ((await this.tokens.list(tx, owner)).length >= MAX_TOKENS) {
        throw new ConflictException(`You have ${MAX_TOKENS} tokens. Revoke one first.`);
      }
      const { token, secret } = await this.tokens.create(tx, owner, wanted);
      await this.record(tx, caller, 'token.create', token);
      return { ...describe(token), secret };
    });
  }

  @Route('revokeToken')
  revoke(
    @Req() request: Request,
    @Caller() caller: Principal,
    @Given() { id }: Input<'revokeToken'>,
  ): Promise<Output<'revokeToken'>> {
    return this.database.transaction(async (tx) => {
      const token = await this.tokens.revoke(tx, ownerOf(request), id);
      if (!token) throw new NotFoundException('You have no such token.');
      await this.record(tx, caller, 'token.revoke', token);
      return {};
    });
  }

  private record(
    tx: Transaction,
    caller: Principal,
    action: 'token.create' | 'token.revoke',
    { id, name, scopes, expiresAt }: ApiToken,
  ): Promise<void> {
    return this.audit.record(tx, {
      actor: caller.name,
      source: 'console',
      action,
      outcome: 'ok',
      subject: {},
      details: { token: id, name, scopes, expiresAt: iso(expiresAt) },
    });
  }
}
