import { Entity } from 'typeorm';
import { BigIntegerColumn, TextColumn } from '../database/columns.js';

@Entity('audit_events')
export class AuditRow {
  @BigIntegerColumn({ primary: true }) seq!: number;
  /** The event as canonical JSON: exactly the text that was hashed. */
  @TextColumn() body!: string;
  @TextColumn() hash!: string;
}

@Entity('audit_checkpoints')
export class AuditCheckpoint {
  @BigIntegerColumn({ primary: true }) seq!: number;
  @TextColumn() hash!: string;
  @TextColumn() signature!: string;
}
