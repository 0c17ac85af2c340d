import { Entity, Index } from 'typeorm';
import { BigIntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';
import type { Identity, Scope } from './rights.js';

/** A person who has signed in. Their roles are worked out afresh for each request. */
@Entity('accounts')
export class Account {
  @TextColumn({ primary: true }) id!: string;
  @JsonColumn() identity!: Identity;
  /** A forge user's sealed OAuth tokens. Null once the forge has rejected them. */
  @TextColumn({ nullable: true }) grant!: string | null;
  @BigIntegerColumn() signedInAt!: number;
}

@Entity('sessions')
export class StoredSession {
  @TextColumn({ primary: true }) digest!: string;
  /** JSON, as express-session gives it. */
  @TextColumn() data!: string;
  @BigIntegerColumn() expiresAt!: number;
}

@Entity('api_tokens')
@Index('api_tokens_digest', ['digest'], { unique: true })
@Index('api_tokens_account', ['accountId'])
export class ApiToken {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() digest!: string;
  @TextColumn() accountId!: string;
  @JsonColumn() name!: string;
  @JsonColumn() scopes!: Scope[];
  @BigIntegerColumn() createdAt!: number;
  @BigIntegerColumn() expiresAt!: number;
  @BigIntegerColumn({ nullable: true }) lastUsedAt!: number | null;
}
