import { Entity } from 'typeorm';
import { BigIntegerColumn, IntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** Every write is kept. The state itself is a sealed artifact. */
@Entity('state_versions')
export class StateVersion {
  @TextColumn({ primary: true }) stateKey!: string;
  @IntegerColumn({ primary: true }) version!: number;
  @TextColumn() artifactId!: string;
  @BigIntegerColumn() serial!: number;
  @TextColumn() lineage!: string;
  @TextColumn() runId!: string;
  @BigIntegerColumn() writtenAt!: number;
}

@Entity('state_locks')
export class StateLock {
  @TextColumn({ primary: true }) stateKey!: string;
  @TextColumn() runId!: string;
  /** The engine's own description of the lock, which it shows to whoever is refused. */
  @JsonColumn() info!: string;
}
