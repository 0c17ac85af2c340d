import { Entity, Index } from 'typeorm';
import type { RunStatus } from '#core/states';
import type { Phase } from '#core/workflow';
import {
  BigIntegerColumn,
  BooleanColumn,
  IntegerColumn,
  JsonColumn,
  TextColumn,
} from '../database/columns.js';
import { PullRecord } from '../database/pull-record.js';

@Entity('runs')
@Index('runs_status', ['status'])
@Index('runs_batch', ['batchId'])
@Index('runs_plan', ['planId'])
@Index('runs_age', ['createdAt'])
@Index('runs_proposal', ['proposalId'])
@Index('runs_log_age', ['logRemovedAt', 'endedAt'])
export class Run extends PullRecord {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() batchId!: string;
  @IntegerColumn() position!: number;
  @TextColumn() planId!: string;
  @TextColumn() phase!: Phase;
  @TextColumn() status!: RunStatus;
  /** How many workers have gone silent on it. */
  @IntegerColumn() losses!: number;
  /** Its place in the queue, lowest first. */
  @IntegerColumn({ default: 1 }) turn!: number;
  /** The remote worker that last claimed it, or the server whose embedded worker did. */
  @TextColumn({ nullable: true }) nodeId!: string | null;
  @TextColumn({ nullable: true }) leaseDigest!: string | null;
  @BigIntegerColumn({ nullable: true }) leaseExpiresAt!: number | null;
  @BooleanColumn() stopRequested!: boolean;
  /** While it is queued: when to offer it to workers. */
  @BigIntegerColumn() notBefore!: number;
  /** An apply's redacted output. Loaded only when selected. */
  @JsonColumn({ nullable: true, select: false }) output?: string | null;
  @BigIntegerColumn() createdAt!: number;
  @BigIntegerColumn({ nullable: true }) startedAt!: number | null;
  @BigIntegerColumn({ nullable: true }) endedAt!: number | null;
  @BigIntegerColumn({ nullable: true }) logRemovedAt!: number | null;
}
