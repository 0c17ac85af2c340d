import { Entity, Index } from 'typeorm';
import {
  BigIntegerColumn,
  BooleanColumn,
  IntegerColumn,
  JsonColumn,
  TextColumn,
} from '../database/columns.js';

/** Kept with the version, which outlives the records of its run. */
export type StateWriter = { actor: string } & (
  | { kind: 'apply'; repoId: string; pull: number }
  | { kind: 'restore'; reason: string; restored: number }
  /** `projectVersion` is the project's `stateVersion` just after it. */
  | { kind: 'move-in'; reason: string; projectVersion: number }
);

/** Every write is kept. The state itself is a sealed artifact. */
@Entity('state_versions')
export class StateVersion {
  @TextColumn({ primary: true }) stateKey!: string;
  @IntegerColumn({ primary: true }) version!: number;
  @TextColumn() artifactId!: string;
  @BigIntegerColumn() serial!: number;
  @TextColumn() lineage!: string;
  /** Null unless an apply wrote it. */
  @TextColumn({ nullable: true }) runId!: string | null;
  @BigIntegerColumn() writtenAt!: number;
  /** Null in a version from before it was kept. */
  @JsonColumn({ nullable: true }) writer!: StateWriter | null;
  /** Instances, data sources included. Null if the engine encrypted it, or from before it was kept. */
  @IntegerColumn({ nullable: true }) resources!: number | null;
}

@Entity('state_locks')
export class StateLock {
  @TextColumn({ primary: true }) stateKey!: string;
  @TextColumn() runId!: string;
  /** The engine's own description of the lock, which it shows to whoever is refused. */
  @JsonColumn() info!: string;
}

/** A pull renames a directory that has a managed state. The state itself never moves. */
@Entity('state_renames')
@Index('state_renames_repo', ['repoId'])
export class StateRename {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() repoId!: string;
  @TextColumn() proposalId!: string;
  /** These three are the pull's, when the rename was last seen in it. */
  @TextColumn() headSha!: string;
  @TextColumn() baseBranch!: string;
  @BooleanColumn() intoDefaultBranch!: boolean;
  @TextColumn() fromDir!: string;
  @TextColumn() toDir!: string;
  @TextColumn() stateKey!: string;
  /** The proposal whose apply passed the gate with the move accepted. */
  @TextColumn({ nullable: true }) acceptedIn!: string | null;
  @BigIntegerColumn() createdAt!: number;
}
