import { Entity } from 'typeorm';
import { BooleanColumn, TextColumn } from '../database/columns.js';

/** Lets one run reach one managed state. */
@Entity('run_tokens')
export class RunToken {
  @TextColumn({ primary: true }) runId!: string;
  @TextColumn() digest!: string;
  @TextColumn() stateKey!: string;
  @BooleanColumn() canWrite!: boolean;
}
