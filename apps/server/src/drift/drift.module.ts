import { Module } from '@nestjs/common';
import { LogsModule } from '../logs/logs.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { PlanningModule } from '../planning/planning.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunTokensModule } from '../run-tokens/run-tokens.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { BranchReader } from './branch-reader.js';
import { CheckNowController } from './check-now.controller.js';
import { CheckRuns } from './check-runs.js';
import { CheckStarter } from './check-starter.js';
import { Checks } from './checks.js';
import { Discovery } from './discovery.js';
import { DriftNews } from './drift-news.js';
import { DriftRetention } from './drift-retention.js';
import { DriftController } from './drift.controller.js';
import { IssueKeeper } from './issue-keeper.js';
import { Outages } from './outages.js';
import { PlanPool } from './plan-pool.js';
import { Scheduler } from './scheduler.js';
import { Watches } from './watches.js';

@Module({
  imports: [
    LogsModule,
    NotificationsModule,
    PlanningModule,
    RepositoriesModule,
    RunTokensModule,
    RunsModule,
  ],
  controllers: [DriftController, CheckNowController],
  providers: [
    BranchReader,
    CheckRuns,
    CheckStarter,
    Checks,
    Discovery,
    DriftNews,
    DriftRetention,
    IssueKeeper,
    Outages,
    PlanPool,
    Scheduler,
    Watches,
  ],
  exports: [CheckStarter, Checks, Discovery, DriftRetention, Scheduler],
})
export class DriftModule {}
