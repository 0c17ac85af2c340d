import { Entity } from 'typeorm';
import { TextColumn } from '../database/columns.js';

/** The wrapped key of the artifact that has the same id. */
@Entity('data_keys')
export class DataKey {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() wrapped!: string;
}
