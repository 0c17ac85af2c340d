import { Module } from '@nestjs/common';
import { PoliciesModule } from '../policies/policies.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { Approvals } from './approvals.js';
import { ApproverReader } from './approver-reader.js';

@Module({
  imports: [PoliciesModule, ProposalsModule],
  providers: [Approvals, ApproverReader],
  exports: [Approvals, ApproverReader],
})
export class ApprovalsModule {}
