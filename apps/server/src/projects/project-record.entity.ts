import { Entity, Index } from 'typeorm';
import type { ProjectRef } from '#core/project';
import type { UnresolvedCause } from '#core/states';
import { IntegerColumn, TextColumn } from '../database/columns.js';

/** What we know of a project across pulls. It exists from the project's first apply. */
@Entity('projects')
@Index('projects_repo', ['repoId'])
@Index('projects_dir', ['repoId', 'dir'])
@Index('projects_open', ['repoId', 'openRunId'])
@Index('projects_unresolved', ['repoId', 'unresolved'])
@Index('projects_location', ['locationDigest'])
@Index('projects_lineage', ['lineage'])
export class ProjectRecord implements ProjectRef {
  @TextColumn({ primary: true }) key!: string;
  @TextColumn() repoId!: string;
  @TextColumn() dir!: string;
  @TextColumn() workspace!: string;
  @TextColumn({ nullable: true }) name!: string | null;
  /** Goes up whenever the state may have changed. */
  @IntegerColumn() stateVersion!: number;
  @TextColumn({ nullable: true }) locationDigest!: string | null;
  @TextColumn({ nullable: true }) lineage!: string | null;
  /** The apply that is running or unresolved. */
  @TextColumn({ nullable: true }) openRunId!: string | null;
  @TextColumn({ nullable: true }) unresolved!: UnresolvedCause | null;
  @IntegerColumn() lastPullNumber!: number;
}
