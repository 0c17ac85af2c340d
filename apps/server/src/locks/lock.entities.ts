import { Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import {
  BigIntegerColumn,
  BooleanColumn,
  IntegerColumn,
  JsonColumn,
  TextColumn,
} from '../database/columns.js';
import { PullRecord } from '../database/pull-record.js';

@Entity('locks')
@Index('locks_repo', ['repoId'])
export class ProjectLock extends PullRecord {
  /** The project's key. Being the primary key, it can have only one holder. */
  @TextColumn({ primary: true }) key!: string;
  /** An apply has started under it, so only merge, close or `unlock` releases it. */
  @BooleanColumn() appliedUnder!: boolean;
  @BigIntegerColumn() takenAt!: number;
}

@Entity('lock_waiters')
@Index('lock_waiters_proposal', ['proposalId'], { unique: true })
export class LockWaiter extends PullRecord {
  /** Lower is earlier. */
  @PrimaryGeneratedColumn('increment') id!: number;
  /** Goes before the order of arrival. Raised when an admin moves the pull to the front. */
  @IntegerColumn({ default: 0 }) priority!: number;
  /** All the locks that it needs, not only the taken ones. */
  @JsonColumn() keys!: string[];
}
