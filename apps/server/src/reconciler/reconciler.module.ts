import { Module } from '@nestjs/common';
import { ApplyingModule } from '../applying/applying.module.js';
import { AuthModule } from '../auth/auth.module.js';
import { DriftModule } from '../drift/drift.module.js';
import { IdentityModule } from '../identity/identity.module.js';
import { InboxModule } from '../inbox/inbox.module.js';
import { LocksModule } from '../locks/locks.module.js';
import { LogsModule } from '../logs/logs.module.js';
import { MasterKeysModule } from '../master-keys/master-keys.module.js';
import { MergeQueueModule } from '../merge-queue/merge-queue.module.js';
import { PlanningModule } from '../planning/planning.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RetentionModule } from '../retention/retention.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { ForgePoller } from './forge-poller.js';
import { Housekeeper } from './housekeeper.js';
import { Reconciler } from './reconciler.js';
import { Redeliveries } from './redeliveries.js';

@Module({
  imports: [
    ApplyingModule,
    AuthModule,
    DriftModule,
    IdentityModule,
    InboxModule,
    LocksModule,
    LogsModule,
    MasterKeysModule,
    MergeQueueModule,
    PlanningModule,
    ProposalsModule,
    RepositoriesModule,
    RetentionModule,
    RunsModule,
  ],
  providers: [Reconciler, Redeliveries, Housekeeper, ForgePoller],
  exports: [Reconciler, Housekeeper, ForgePoller],
})
export class ReconcilerModule {}
