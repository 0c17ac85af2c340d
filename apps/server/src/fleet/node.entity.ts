import { Entity } from 'typeorm';
import type { EngineVersion, Phase } from '#core/workflow';
import { BigIntegerColumn, IntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** A server or a remote worker, as it last checked in. */
@Entity('nodes')
export class FleetNode {
  @TextColumn({ primary: true }) id!: string;
  @TextColumn() role!: 'server' | Phase;
  @TextColumn() hostname!: string;
  @TextColumn() version!: string;
  /** Empty and zero for a server without embedded workers. */
  @JsonColumn() engines!: EngineVersion[];
  @IntegerColumn() poolSize!: number;
  @BigIntegerColumn() startedAt!: number;
  @BigIntegerColumn() seenAt!: number;
  /** When it stopped in good order. */
  @BigIntegerColumn({ nullable: true }) leftAt!: number | null;
}
