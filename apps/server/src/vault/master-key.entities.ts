import { Entity } from 'typeorm';
import { IntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** One row: the master key that wraps new data keys, whatever the order in one server's file. */
@Entity('wrapping_key')
export class WrappingKey {
  @IntegerColumn({ primary: true }) id!: number;
  @TextColumn() keyId!: string;
}

/** The ids of the master keys in a server's key file. */
@Entity('key_holders')
export class KeyHolder {
  @TextColumn({ primary: true }) nodeId!: string;
  @JsonColumn() keyIds!: string[];
}
