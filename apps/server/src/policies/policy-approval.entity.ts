import { Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import type { GivenPolicyApproval } from '#core/gate/policies';
import type { PolicyResult } from '#core/policy';
import { JsonColumn, TextColumn } from '../database/columns.js';

/** An owner let a plan pass in spite of a policy set. Whether that counts is decided by the gate. */
@Entity('policy_approvals')
@Index('policy_approvals_proposal', ['proposalId'])
@Index('policy_approvals_project', ['proposalId', 'projectKey'])
export class PolicyApproval implements GivenPolicyApproval {
  @PrimaryGeneratedColumn('increment') id!: number;
  @TextColumn() proposalId!: string;
  @TextColumn() projectKey!: string;
  @TextColumn() planId!: string;
  @TextColumn() fingerprint!: string;
  @TextColumn() user!: string;
  @JsonColumn() result!: PolicyResult;
  @TextColumn({ nullable: true }) endedBy!: 'apply' | 'close' | 'retarget' | 'clear' | null;
}
