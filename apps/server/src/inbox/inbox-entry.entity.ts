import { Entity, Index } from 'typeorm';
import type { WebhookEvent } from '#forge/forge';
import { BigIntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

@Entity('inbox')
@Index('inbox_proposal', ['proposalId'])
@Index('inbox_age', ['receivedAt'])
export class InboxEntry {
  /** The digest of the signed body. Delivery ids are not signed, and not always kept on a resend. */
  @TextColumn({ primary: true }) id!: string;
  @TextColumn({ nullable: true }) proposalId!: string | null;
  @JsonColumn() event!: WebhookEvent;
  @BigIntegerColumn() receivedAt!: number;
}
