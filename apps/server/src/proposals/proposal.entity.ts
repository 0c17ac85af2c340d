import { Entity, Index } from 'typeorm';
import type { PullProblem } from '#core/gate/blocker';
import type { PullAddress } from '../common/pull-address.js';
import { BigIntegerColumn, IntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';
import type { Abandonment } from './abandonment.js';
import type { AwaitedMerge } from './awaited-merge.js';

/** A pull as we last acted on it. The forge may be ahead. */
@Entity('proposals')
@Index('proposals_repo_state', ['repoId', 'state'])
export class Proposal implements PullAddress {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() repoId!: string;
  @IntegerColumn() number!: number;
  @TextColumn() url!: string;
  @TextColumn({ default: '' }) title!: string;
  @TextColumn() author!: string;
  @TextColumn() state!: 'open' | 'closed' | 'merged';
  @TextColumn() headSha!: string;
  @TextColumn() headBranch!: string;
  @TextColumn() headRepo!: string;
  @TextColumn() baseBranch!: string;
  @TextColumn() interruptionId!: string;
  /** For a head that no writer pushed: comments up to this id may have been about an earlier one. */
  @BigIntegerColumn() lastCommentBeforeHead!: number;
  /** The last head whose autoplan the team allow-list refused. */
  @TextColumn({ nullable: true }) refusedHead!: string | null;
  @JsonColumn({ nullable: true }) problem!: PullProblem | null;
  @JsonColumn({ nullable: true }) abandonments?: Abandonment[] | null;
  /** What its merge made the tip of the base. */
  @TextColumn({ nullable: true }) mergedSha?: string | null;
  /** Set from a merge that left something to apply, until that is applied or given up. */
  @JsonColumn({ nullable: true }) awaited?: AwaitedMerge | null;
  /** The plans that lacked nothing but the merge when the gate was last asked. */
  @JsonColumn({ nullable: true }) cleared?: string[] | null;
}
