import { Entity, Index } from 'typeorm';
import type { HookOrder } from '#core/hooks';
import { IntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';
import { PullRecord } from '../database/pull-record.js';

export interface HookVerdict {
  description: string;
  state: 'pending' | 'success' | 'failure';
  text: string;
}

/** One execution of a repository's hooks. It has the id of its run. */
@Entity('hook_runs')
@Index('hook_runs_proposal', ['proposalId'])
export class HookRun extends PullRecord {
  @TextColumn({ primary: true }) id!: string;
  /** Counts the pull's hook runs. */
  @IntegerColumn() position!: number;
  /** The command or batch that it runs for, once. Null if a new head or base is the cause. */
  @TextColumn({ nullable: true }) cause!: string | null;
  /** Equal among the pre hook runs of one head, target and config. Null once the pull has moved on. */
  @TextColumn({ nullable: true }) key!: string | null;
  @JsonColumn() occasion!: Omit<HookOrder, 'hooks'>;
  @JsonColumn() args!: string[];

  @TextColumn() headSha!: string;
  @TextColumn() baseBranch!: string;
  @TextColumn({ nullable: true }) baseSha!: string | null;
  @TextColumn() commitSha!: string;

  /** `broken`: cancelled, timed out or lost, so that nothing of it is left. */
  @TextColumn() status!: 'waiting' | 'succeeded' | 'failed' | 'broken' | 'withdrawn';
  @JsonColumn() verdicts!: HookVerdict[];
  /** Redacted. */
  @JsonColumn({ nullable: true }) failure!: string | null;
  /** The generated files that it wrote, or that it is given. */
  @TextColumn({ nullable: true }) filesId!: string | null;
  @TextColumn({ nullable: true }) filesDigest!: string | null;
}
