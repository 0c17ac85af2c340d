import { Entity, Index } from 'typeorm';
import { BigIntegerColumn, IntegerColumn, TextColumn } from '../database/columns.js';

/**
 * What an event is found by; never what is shown of it. A table of its own keeps the rows narrow,
 * and leaves the hashed ones untouched by migrations.
 */
@Entity('audit_index')
@Index('audit_index_actor', ['actor', 'seq'])
@Index('audit_index_family', ['family', 'seq'])
@Index('audit_index_action', ['action', 'seq'])
@Index('audit_index_repo', ['repo', 'seq'])
@Index('audit_index_pull', ['pull', 'repo', 'seq'])
@Index('audit_index_dir', ['dir', 'seq'])
@Index('audit_index_project', ['project', 'seq'])
@Index('audit_index_plan', ['plan', 'seq'])
@Index('audit_index_run', ['run', 'seq'])
export class AuditIndexRow {
  /** `integer`, because SQLite then stores the rows in this order and reads a range in one sweep. */
  @IntegerColumn({ primary: true }) seq!: number;
  @BigIntegerColumn() at!: number;
  @TextColumn() actor!: string;
  @TextColumn() family!: string;
  @TextColumn() action!: string;
  @TextColumn({ nullable: true }) repo!: string | null;
  @IntegerColumn({ nullable: true }) pull!: number | null;
  @TextColumn({ nullable: true }) dir!: string | null;
  @TextColumn({ nullable: true }) project!: string | null;
  @TextColumn({ nullable: true }) plan!: string | null;
  @TextColumn({ nullable: true }) run!: string | null;
}
