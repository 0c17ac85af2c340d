import { Module } from '@nestjs/common';
import { ApplyingModule } from '../applying/applying.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { FreezeModule } from '../freeze/freeze.module.js';
import { HooksModule } from '../hooks/hooks.module.js';
import { LocksModule } from '../locks/locks.module.js';
import { LogsModule } from '../logs/logs.module.js';
import { PlanningModule } from '../planning/planning.module.js';
import { PlansModule } from '../plans/plans.module.js';
import { PoliciesModule } from '../policies/policies.module.js';
import { ProjectsModule } from '../projects/projects.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { Automerge } from './automerge.js';
import { CarriedApprovals } from './carried-approvals.js';
import { CommentReporter } from './comment-reporter.js';
import { CommentTrimmings } from './comment-trimmings.js';
import { PlanPublisher } from './plan-publisher.js';
import { StatusReporter } from './status-reporter.js';
import { StatusSender } from './status-sender.js';
import { VerboseLogs } from './verbose-logs.js';

@Module({
  imports: [
    ApplyingModule,
    ApprovalsModule,
    FreezeModule,
    HooksModule,
    LocksModule,
    LogsModule,
    PlanningModule,
    PlansModule,
    PoliciesModule,
    ProjectsModule,
    ProposalsModule,
    RepositoriesModule,
    RunsModule,
  ],
  providers: [
    StatusReporter,
    StatusSender,
    CommentReporter,
    CommentTrimmings,
    Automerge,
    VerboseLogs,
    PlanPublisher,
    CarriedApprovals,
  ],
  exports: [StatusReporter],
})
export class ReportsModule {}
