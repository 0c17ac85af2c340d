import { Entity, Index } from 'typeorm';
import type { ProjectRef } from '#core/project';
import { BooleanColumn, IntegerColumn, TextColumn } from '../database/columns.js';

/** A project that a pull is expected to apply. */
@Entity('pull_projects')
@Index('pull_projects_proposal', ['proposalId'])
export class PullProject implements ProjectRef {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() proposalId!: string;
  @IntegerColumn() position!: number;
  @TextColumn() dir!: string;
  @TextColumn() workspace!: string;
  @TextColumn({ nullable: true }) name!: string | null;
  @TextColumn() projectKey!: string;
  /** Someone asked for it by comment at this head. */
  @BooleanColumn() requested!: boolean;
  /** What this pull has done to it, at any head. */
  @TextColumn() applied!: 'no' | 'yes' | 'destroyed';
  /** Its latest plan at this head, which may since have been voided. */
  @TextColumn({ nullable: true }) planId!: string | null;
}
