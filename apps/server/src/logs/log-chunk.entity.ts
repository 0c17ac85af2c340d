import { Entity } from 'typeorm';
import { BigIntegerColumn, IntegerColumn, TextColumn } from '../database/columns.js';

/** What one batch of a worker added to a run's live log. */
@Entity('log_chunks')
export class LogChunk {
  @TextColumn({ primary: true }) runId!: string;
  /** From 0, without gaps. */
  @IntegerColumn({ primary: true }) position!: number;
  /** The same for all chunks of a run. A plan that is run again starts a new one. */
  @TextColumn() edition!: string;
  // These two are totals, up to and including this chunk.
  @BigIntegerColumn() received!: number;
  @IntegerColumn() size!: number;
  /** The lines as JSON, sealed, in base64. */
  @TextColumn() sealed!: string;
}
