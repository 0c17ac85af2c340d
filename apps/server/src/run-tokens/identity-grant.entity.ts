import { Entity } from 'typeorm';
import type { IdentityKind, TokenTerms } from '#core/identity';
import type { AuditSubject } from '../audit/audit-event.js';
import { JsonColumn, TextColumn } from '../database/columns.js';

export type Claims = { iss: string; sub: string } & Record<string, string | string[]>;

/** What a run's identity tokens say. It is fixed at the claim, and a renewal only repeats it. */
@Entity('identity_grants')
export class IdentityGrant {
  @TextColumn({ primary: true }) runId!: string;
  @JsonColumn() claims!: Claims;
  @JsonColumn() terms!: (TokenTerms & { kind: IdentityKind })[];
  @JsonColumn() auditSubject!: AuditSubject;
}
