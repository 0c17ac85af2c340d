import { Entity } from 'typeorm';
import { BigIntegerColumn, IntegerColumn, TextColumn } from '../database/columns.js';

/** One row, written at the first start. */
@Entity('installation')
export class InstallationRecord {
  @IntegerColumn({ primary: true }) id!: number;
  @BigIntegerColumn() installedAt!: number;
  @TextColumn() wrappedDigestKey!: string;
  @TextColumn() wrappedAuditKey!: string;
}
