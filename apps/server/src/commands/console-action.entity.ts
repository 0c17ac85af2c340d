import { Entity, Index } from 'typeorm';
import type { Command } from '#core/command';
import type { Notice } from '#core/notice';
import type { Origin } from '../audit/audit-event.js';
import { BigIntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';
import { PullRecord } from '../database/pull-record.js';
import type { NamedHead } from './named-head.js';

/** A command from the console or the API. Like a comment, it is stored and then run by a sync. */
@Entity('console_actions')
@Index('console_actions_pending', ['proposalId', 'status'])
export class ConsoleAction extends PullRecord {
  /** Also the id of the batch that it starts. */
  @TextColumn({ primary: true }) id!: string;
  @JsonColumn() origin!: Origin;
  @JsonColumn() command!: Command;
  /** The plan on the screen. Null with `lockKey`, which an admin releases, and with `seen`. */
  @TextColumn({ nullable: true }) planId!: string | null;
  @TextColumn({ nullable: true }) lockKey!: string | null;
  /** From Atlantis's API: the head that the caller named, and the last comment within its reach. */
  @JsonColumn({ nullable: true }) seen!: (NamedHead & { commentId: number }) | null;
  @JsonColumn({ nullable: true }) reason!: string | null;
  @BigIntegerColumn() createdAt!: number;
  @TextColumn() status!: 'pending' | 'answered';
  @JsonColumn({ nullable: true }) reply!: Notice | null;
}
