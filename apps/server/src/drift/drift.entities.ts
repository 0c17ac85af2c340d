import { Entity, Index } from 'typeorm';
import type { RepoOverrides } from '#config/overrides';
import type { DriftSchedule } from '#config/repos/drift';
import type { CheckStatus, DriftCounts, DriftFinding } from '#core/drift';
import type { ProjectRef } from '#core/project';
import type { EngineVersion } from '#core/workflow';
import { BigIntegerColumn, IntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** A project of a default branch that a rule gives a schedule. */
@Entity('drift_watches')
@Index('drift_watches_repo', ['repoId'])
export class DriftWatch {
  @TextColumn({ primary: true }) projectKey!: string;
  @TextColumn() repoId!: string;
  /** Null in the stand-in for a repository whose projects could not be read. */
  @JsonColumn({ nullable: true }) project!: ProjectRef | null;
  /** What `dueAt` was worked out from. */
  @JsonColumn() schedule!: DriftSchedule;
  @BigIntegerColumn() dueAt!: number;
  /** The last check that has ended. */
  @TextColumn({ nullable: true }) latestId!: string | null;
  /** The check that is queued or running. */
  @TextColumn({ nullable: true }) pendingId!: string | null;
  /** Of what people were last told. Null if that was nothing, or that all is well. */
  @TextColumn({ nullable: true }) toldDigest!: string | null;
  /** The open issue on the forge. */
  @JsonColumn({ nullable: true }) issue!: { number: number; url: string } | null;
}

/** How a check's project runs. */
export interface CheckSetup {
  engine: EngineVersion;
  overrides: RepoOverrides | null;
  managedState: boolean;
  /** The plans that open pulls had applied before the branch was read. */
  appliedPlanIds: string[];
}

/** One look at one project. */
@Entity('drift_checks')
@Index('drift_checks_project', ['projectKey', 'createdAt'])
@Index('drift_checks_status', ['status'])
@Index('drift_checks_run', ['runId'])
@Index('drift_checks_age', ['endedAt'])
export class DriftCheck {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() projectKey!: string;
  @TextColumn() repoId!: string;
  @JsonColumn({ nullable: true }) project!: ProjectRef | null;
  /** These two are null if the forge could not be asked. */
  @TextColumn({ nullable: true }) branch!: string | null;
  @TextColumn({ nullable: true }) commitSha!: string | null;
  /** These two are null until there is room for it, or if nothing could be run. */
  @TextColumn({ nullable: true }) runId!: string | null;
  @JsonColumn({ nullable: true }) setup!: CheckSetup | null;
  /** Null for the schedule. */
  @TextColumn({ nullable: true }) requestedBy!: string | null;
  /** The project's, from before the branch was read. */
  @IntegerColumn() stateVersion!: number;
  @TextColumn() status!: CheckStatus;
  @JsonColumn({ nullable: true }) counts!: DriftCounts | null;
  /** Redacted. */
  @JsonColumn({ nullable: true }) failure!: string | null;
  /** Can be large, and is loaded only when selected. */
  @JsonColumn({ nullable: true, select: false }) report?: {
    version: 1;
    findings: DriftFinding[];
  } | null;
  @BigIntegerColumn() createdAt!: number;
  @BigIntegerColumn({ nullable: true }) endedAt!: number | null;
}
