import { Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import { TextColumn } from '../database/columns.js';

/** An owner let a plan pass in spite of a policy set. */
@Entity('policy_approvals')
@Index('policy_approvals_proposal', ['proposalId'])
export class PolicyApproval {
  @PrimaryGeneratedColumn('increment') id!: number;
  @TextColumn() proposalId!: string;
}
