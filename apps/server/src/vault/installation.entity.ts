import { Entity } from 'typeorm';
import { BigIntegerColumn, IntegerColumn, TextColumn } from '../database/columns.js';

/** One row, written at the first start. Commands read it unmigrated, so select no later column. */
@Entity('installation')
export class InstallationRecord {
  @IntegerColumn({ primary: true }) id!: number;
  @BigIntegerColumn() installedAt!: number;
  /** When it was upgraded from a release that let unapplied merges go. */
  @BigIntegerColumn({ nullable: true, select: false }) followsMergesSince?: number | null;
  @TextColumn() wrappedDigestKey!: string;
  @TextColumn() wrappedAuditKey!: string;
}
