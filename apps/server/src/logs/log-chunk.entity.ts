import { Entity } from 'typeorm';
import { IntegerColumn, TextColumn } from '../database/columns.js';

@Entity('log_chunks')
export class LogChunk {
  @TextColumn({ primary: true }) runId!: string;
  @IntegerColumn({ primary: true }) position!: number;
}
