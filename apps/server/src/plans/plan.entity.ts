import { Entity, Index } from 'typeorm';
import type { RepoOverrides } from '#config/overrides';
import type { GatePlan } from '#core/gate/gate';
import type { Removal } from '#core/gate/order';
import type { PlanBasis } from '#core/gate/staleness';
import type { StateHome } from '#core/gate/state-safety';
import type { HazardTally } from '#core/hazard';
import type { Operation } from '#core/operation';
import type { PolicyResult } from '#core/policy';
import type { ChangeCounts, PlanReview } from '#core/plan-review';
import type { ProjectRef } from '#core/project';
import type { StateLocation } from '#core/run-gateway';
import type { ApplySummary, PlanStatus, VoidReason } from '#core/states';
import type { EngineVersion } from '#core/workflow';
import { BigIntegerColumn, BooleanColumn, JsonColumn, TextColumn } from '../database/columns.js';
import { PullRecord } from '../database/pull-record.js';

@Entity('plans')
@Index('plans_batch', ['batchId'])
@Index('plans_project', ['projectKey', 'createdAt'])
@Index('plans_age', ['createdAt'])
@Index('plans_expiry', ['voidedBy', 'status', 'expiresAt'])
@Index('plans_proposal', ['proposalId'])
export class Plan extends PullRecord implements ProjectRef, GatePlan {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() batchId!: string;
  @TextColumn() dir!: string;
  @TextColumn() workspace!: string;
  @TextColumn({ nullable: true }) name!: string | null;
  @TextColumn() projectKey!: string;
  /** Why the project was chosen. */
  @JsonColumn() reason!: string;
  @BigIntegerColumn() createdAt!: number;

  /** The commit that is checked out: the head, or the head merged into the base. */
  @TextColumn() commitSha!: string;
  /** The tip of the base branch at the time. Null in a plan from before it was kept. */
  @TextColumn({ nullable: true }) baseSha!: string | null;
  /** What pre hooks wrote on top of that commit. */
  @TextColumn({ nullable: true }) hookFilesId!: string | null;
  @JsonColumn() basis!: PlanBasis;
  @JsonColumn() dependencyKeys!: string[];
  @TextColumn() diffDigest!: string;
  @JsonColumn() args!: string[];
  /** What its apply does in place of a saved plan. */
  @JsonColumn({ nullable: true }) operation!: Operation | null;
  /** Who chose its arguments, or asked for a project that the pull does not change. */
  @TextColumn({ nullable: true }) shapedBy!: string | null;
  @JsonColumn({ nullable: true }) engine!: EngineVersion | null;
  /** What the repository's file sets for the project. Null if nothing. */
  @JsonColumn({ nullable: true }) overrides!: RepoOverrides | null;
  @BooleanColumn() managedState!: boolean;
  /** Which managed state, from its run on. Null in a plan from before renames were followed. */
  @JsonColumn({ nullable: true }) stateHome?: StateHome | null;
  @JsonColumn({ nullable: true }) removal?: Removal | null;
  /** Made while the pull waited for a lock. It can be approved, but never applied. */
  @BooleanColumn() preview!: boolean;

  @TextColumn() status!: PlanStatus;
  @TextColumn({ nullable: true }) voidedBy!: VoidReason | null;
  @JsonColumn({ nullable: true }) counts!: ChangeCounts | null;
  @JsonColumn({ nullable: true }) hazards!: HazardTally | null;
  /** Null if no policy was checked. */
  @JsonColumn({ nullable: true }) policies!: PolicyResult[] | null;
  @JsonColumn({ nullable: true }) state!: StateLocation | null;
  /** The dependencies for which Terragrunt had only mock outputs. */
  @JsonColumn({ nullable: true }) mocked?: string[] | null;
  @TextColumn({ nullable: true }) fingerprint!: string | null;
  /** False if its workflow does not apply the saved plan. */
  @BooleanColumn() verified!: boolean;
  @BigIntegerColumn({ nullable: true }) expiresAt!: number | null;
  @BigIntegerColumn({ nullable: true }) commentId!: number | null;
  @JsonColumn({ nullable: true }) apply!: ApplySummary | null;

  // These two can be large, and are loaded only when selected.
  @JsonColumn({ nullable: true, select: false }) review?: PlanReview | null;
  @JsonColumn({ nullable: true, select: false }) failure?: string | null;
}
