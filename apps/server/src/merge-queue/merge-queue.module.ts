import { Module } from '@nestjs/common';
import { HooksModule } from '../hooks/hooks.module.js';
import { PlanningModule } from '../planning/planning.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { ReportsModule } from '../reports/reports.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { InputComparer } from './input-comparer.js';
import { QueueChecker } from './queue-checker.js';
import { QueuePoller } from './queue-poller.js';
import { QueueReporter } from './queue-reporter.js';
import { QueuedPulls } from './queued-pulls.js';

@Module({
  imports: [HooksModule, PlanningModule, ProposalsModule, ReportsModule, RepositoriesModule],
  providers: [InputComparer, QueueChecker, QueuePoller, QueueReporter, QueuedPulls],
  exports: [QueuePoller],
})
export class MergeQueueModule {}
