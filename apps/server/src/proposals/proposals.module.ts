import { Module } from '@nestjs/common';
import { Proposals } from './proposals.js';
import { PullReader } from './pull-reader.js';
import { Pushers } from './pushers.js';

@Module({ providers: [Proposals, Pushers, PullReader], exports: [Proposals, Pushers, PullReader] })
export class ProposalsModule {}
