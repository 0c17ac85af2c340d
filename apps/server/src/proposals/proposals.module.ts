import { Module } from '@nestjs/common';
import { DriftFixesModule } from '../drift-fixes/drift-fixes.module.js';
import { Proposals } from './proposals.js';
import { PullReader } from './pull-reader.js';
import { Pushers } from './pushers.js';

@Module({
  imports: [DriftFixesModule],
  providers: [Proposals, Pushers, PullReader],
  exports: [Proposals, Pushers, PullReader],
})
export class ProposalsModule {}
