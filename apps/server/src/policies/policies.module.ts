import { Module } from '@nestjs/common';
import { PolicyApprovals } from './policy-approvals.js';

@Module({ providers: [PolicyApprovals], exports: [PolicyApprovals] })
export class PoliciesModule {}
