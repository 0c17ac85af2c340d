import { Module } from '@nestjs/common';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { Locks } from './locks.js';

@Module({ imports: [ProposalsModule], providers: [Locks], exports: [Locks] })
export class LocksModule {}
