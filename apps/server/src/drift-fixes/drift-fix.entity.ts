import { Entity, Index } from 'typeorm';
import type { FixEnding, FixKind } from '#api/drift-fixes';
import type { ProjectRef } from '#core/project';
import type { PullAddress } from '../common/pull-address.js';
import { BigIntegerColumn, IntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** What stands in for the pull request of a proposal that has none. It is kept, like a proposal. */
@Entity('drift_fixes')
@Index('drift_fixes_repo', ['repoId', 'number'], { unique: true })
@Index('drift_fixes_project', ['projectKey'])
export class DriftFix implements PullAddress {
  /** That of its proposal. */
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() repoId!: string;
  /** Counts down from -1 in each repository. */
  @IntegerColumn() number!: number;
  @TextColumn() kind!: FixKind;
  @TextColumn() projectKey!: string;
  @JsonColumn() project!: ProjectRef;
  @TextColumn() author!: string;
  @TextColumn() branch!: string;
  /** The commit at which the drift was found. */
  @TextColumn() checkedSha!: string;
  /** What its author was warned of, which its approvers must see too. */
  @JsonColumn() warnings!: string[];
  /** Numbers its reports, as the gate tells by a comment's id which plan a command was for. */
  @IntegerColumn() lastCommentId!: number;
  @BigIntegerColumn() createdAt!: number;
  @BigIntegerColumn() expiresAt!: number;
  @TextColumn({ nullable: true }) ending!: FixEnding | null;
  @BigIntegerColumn({ nullable: true }) endedAt!: number | null;
}
