import { Module } from '@nestjs/common';
import { Leases } from './leases.js';
import { RunEvents } from './run-events.js';
import { Runs } from './runs.js';

@Module({ providers: [Runs, Leases, RunEvents], exports: [Runs, Leases, RunEvents] })
export class RunsModule {}
