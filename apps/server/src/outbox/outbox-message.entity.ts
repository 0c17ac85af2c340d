import { Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import {
  BigIntegerColumn,
  BooleanColumn,
  IntegerColumn,
  JsonColumn,
  TextColumn,
} from '../database/columns.js';
import type { Messages, Topic } from './messages.js';

@Entity('outbox')
@Index('outbox_lane', ['lane'])
export class OutboxMessage<T extends Topic = Topic> {
  @PrimaryGeneratedColumn('increment') id!: number;
  @TextColumn() key!: string;
  @TextColumn() topic!: T;
  /** One message of a lane is delivered at a time. */
  @TextColumn() lane!: string;
  @TextColumn() stream!: string;
  @JsonColumn() payload!: Messages[T];
  @IntegerColumn() attempts!: number;
  @BigIntegerColumn() notBefore!: number;
  @BooleanColumn() claimed!: boolean;
  /** The server that delivers it, which keeps putting off `claimedUntil`. */
  @TextColumn({ nullable: true }) claimedBy!: string | null;
  @BigIntegerColumn({ nullable: true }) claimedUntil!: number | null;
  @BigIntegerColumn({ nullable: true }) createdAt!: number | null;
  /** It keeps failing. It is still retried, but no longer holds up its stream. */
  @BooleanColumn() parked!: boolean;
}
