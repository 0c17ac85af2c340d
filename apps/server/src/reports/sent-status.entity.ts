import { Entity } from 'typeorm';
import type { CommitStatus } from '#forge/forge';
import { TextColumn } from '../database/columns.js';

/** Only saves repeating a request. No decision ever rests on a status. */
@Entity('sent_statuses')
export class SentStatus {
  @TextColumn({ primary: true }) proposalId!: string;
  @TextColumn({ primary: true }) context!: string;
  @TextColumn() sha!: string;
  /** Null while a request is under way, as the forge may then show either value. */
  @TextColumn({ nullable: true }) digest!: string | null;
  /** Null if an earlier release sent it. */
  @TextColumn({ nullable: true }) state!: CommitStatus['state'] | null;
}
