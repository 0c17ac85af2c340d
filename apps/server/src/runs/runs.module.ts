import { Module } from '@nestjs/common';
import { Leases } from './leases.js';
import { Runs } from './runs.js';

@Module({ providers: [Runs, Leases], exports: [Runs, Leases] })
export class RunsModule {}
