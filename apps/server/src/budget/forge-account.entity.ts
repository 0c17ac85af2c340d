import { Entity } from 'typeorm';
import { BigIntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** What the servers have used of one account's limits. */
@Entity('forge_accounts')
export class ForgeAccount {
  @TextColumn({ primary: true }) id!: string;
  @BigIntegerColumn() pausedUntil!: number;
  @JsonColumn() writes!: { version: 1; times: number[] };
}
