import { Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import { IntegerColumn, TextColumn } from '../database/columns.js';

export const NO_PULL = 0;

@Entity('pushes')
@Index('pushes_unique', ['repoId', 'sha', 'user', 'number'], { unique: true })
@Index('pushes_pull', ['repoId', 'number'])
export class PushRecord {
  @PrimaryGeneratedColumn('increment') id!: number;
  @TextColumn() repoId!: string;
  /** `NO_PULL` for a push to a branch, which may come before its pull is opened. */
  @IntegerColumn() number!: number;
  @TextColumn() sha!: string;
  @TextColumn() user!: string;
}
