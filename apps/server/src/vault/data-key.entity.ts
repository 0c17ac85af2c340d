import { Entity } from 'typeorm';
import { JsonColumn, TextColumn } from '../database/columns.js';

/** The wrapped key of the artifact that has the same id. */
@Entity('data_keys')
export class DataKey {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() wrapped!: string;
  /** Only for rewrapping: a reader works it out from the owner. Null if an earlier release wrote it. */
  @JsonColumn({ nullable: true, select: false }) context?: string | null;
}
