import { Entity } from 'typeorm';
import { BigIntegerColumn, IntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** One row while applies are frozen, none otherwise. */
@Entity('freeze')
export class FreezeRecord {
  @IntegerColumn({ primary: true }) id!: number;
  @TextColumn() by!: string;
  @JsonColumn() reason!: string;
  @BigIntegerColumn() since!: number;
}
