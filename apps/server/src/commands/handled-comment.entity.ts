import { Entity } from 'typeorm';
import { BigIntegerColumn, TextColumn } from '../database/columns.js';

/** Written in the transaction that carries a command out, so each comment runs exactly once. */
@Entity('handled_comments')
export class HandledComment {
  @TextColumn({ primary: true }) proposalId!: string;
  @BigIntegerColumn({ primary: true }) commentId!: number;
}
