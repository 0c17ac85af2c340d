import { Entity, Index } from 'typeorm';
import { BigIntegerColumn, IntegerColumn, TextColumn } from '../database/columns.js';

/** What has been said about one commit of a merge queue. It only saves saying it twice. */
@Entity('queue_checks')
@Index('queue_checks_pull', ['repoId', 'number'])
export class QueueCheck {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() repoId!: string;
  /** The last of the pulls in the commit. */
  @IntegerColumn() number!: number;
  @BigIntegerColumn() createdAt!: number;
  /** The digest of the verdict that was last audited. */
  @TextColumn({ nullable: true }) audited!: string | null;
  /** The digest of the failure that the pull was told of. */
  @TextColumn({ nullable: true }) told!: string | null;
  /** The digest of the statuses that the forge has. Empty while it may have only some. */
  @TextColumn({ nullable: true }) sent!: string | null;
}
