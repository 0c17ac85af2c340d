import type { PullAddress } from '../common/pull-address.js';
import { IntegerColumn, TextColumn } from './columns.js';

/** The columns of a record that belongs to a pull. */
export abstract class PullRecord implements PullAddress {
  @TextColumn() proposalId!: string;
  @TextColumn() repoId!: string;
  @IntegerColumn() number!: number;
}
