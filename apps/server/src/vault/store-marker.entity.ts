import { Entity } from 'typeorm';
import { TextColumn } from '../database/columns.js';

/** One row, which names an artifact that only this database's store holds. */
@Entity('store_marker')
export class StoreMarker {
  @TextColumn({ primary: true }) id!: string;
}
