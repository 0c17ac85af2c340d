import { Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import type { Acceptance } from '#core/command';
import { BigIntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** Someone approved a plan. Whether that counts is decided by the gate, each time. */
@Entity('approvals')
@Index('approvals_proposal', ['proposalId'])
@Index('approvals_project', ['proposalId', 'projectKey'])
export class Approval {
  @PrimaryGeneratedColumn('increment') id!: number;
  @TextColumn() proposalId!: string;
  @TextColumn() projectKey!: string;
  @TextColumn() planId!: string;
  @TextColumn() fingerprint!: string;
  @TextColumn() user!: string;
  /** Null for an `approve` comment. */
  @BigIntegerColumn({ nullable: true }) reviewId!: number | null;
  @JsonColumn() accepts!: Acceptance[];
  @TextColumn({ nullable: true }) endedBy!:
    'apply' | 'close' | 'retarget' | 'request-changes' | null;
}

/** A review is tied to plans once, when first seen, and so never to one published later. */
@Entity('seen_reviews')
export class SeenReview {
  @TextColumn({ primary: true }) proposalId!: string;
  @BigIntegerColumn({ primary: true }) reviewId!: number;
}
