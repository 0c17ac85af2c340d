import { Entity, Index } from 'typeorm';
import type { MergeMethod } from '#core/command';
import type { Blocker } from '#core/gate/blocker';
import type { ProjectRef } from '#core/project';
import type { PlanCause } from '#core/states';
import type { Phase } from '#core/workflow';
import type { Origin } from '../audit/audit-event.js';
import { BigIntegerColumn, BooleanColumn, JsonColumn, TextColumn } from '../database/columns.js';
import { PullRecord } from '../database/pull-record.js';

export interface AutomergeChoice {
  disabled: boolean;
  method: MergeMethod | null;
}

export interface Refusal {
  project: ProjectRef;
  blockers: Blocker[];
}

/** The runs of one command or autoplan. When the last one ends, they are reported in one comment. */
@Entity('batches')
@Index('batches_proposal', ['proposalId'])
export class Batch extends PullRecord {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() phase!: Phase;
  @JsonColumn() origin!: Origin;
  /** The comment that asked for it. */
  @BigIntegerColumn({ nullable: true }) commentId!: number | null;
  /** The comment that told how its applies ended. */
  @BigIntegerColumn({ nullable: true }) resultCommentId!: number | null;
  /** Its report is to carry the runs' logs. */
  @BooleanColumn({ nullable: true }) verbose!: boolean | null;
  @JsonColumn() causes!: PlanCause[];
  /** Of keys in the repository's file that have no effect, in Markdown. */
  @JsonColumn() warnings!: string[];
  @JsonColumn() refusals!: Refusal[];
  /** Its plans run one after another, as `parallel_plan: false` asks. */
  @JsonColumn({ nullable: true }) inTurn!: boolean | null;
  /** What an apply's comment said about merging. */
  @JsonColumn({ nullable: true }) automerge!: AutomergeChoice | null;
  /** When the comment with its plans was folded as outdated. */
  @BigIntegerColumn({ nullable: true }) foldedAt!: number | null;
}
