import { Module } from '@nestjs/common';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { AutoplanAccess } from './autoplan-access.js';
import { TeamAccess } from './team-access.js';

@Module({
  imports: [ProposalsModule],
  providers: [AutoplanAccess, TeamAccess],
  exports: [AutoplanAccess, TeamAccess],
})
export class TeamsModule {}
