import { Entity, Index } from 'typeorm';
import type { WorldVerdict } from '#core/gate/world';
import { BigIntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** The latest check of `verify_before_apply` for one apply. */
@Entity('world_checks')
@Index('world_checks_run', ['runId'])
export class WorldCheck {
  @TextColumn({ primary: true }) applyRunId!: string;
  @TextColumn() proposalId!: string;
  @TextColumn() planId!: string;
  /** The run that makes the fresh plan. */
  @TextColumn() runId!: string;
  @JsonColumn({ nullable: true }) verdict!: WorldVerdict | null;
  @BigIntegerColumn({ nullable: true }) endedAt!: number | null;
}
