import { Module } from '@nestjs/common';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { LockReader } from './lock-reader.js';
import { Locks } from './locks.js';

@Module({
  imports: [ProposalsModule],
  providers: [LockReader, Locks],
  exports: [LockReader, Locks],
})
export class LocksModule {}
