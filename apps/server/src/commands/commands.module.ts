import { Module } from '@nestjs/common';
import { ApplyingModule } from '../applying/applying.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { HooksModule } from '../hooks/hooks.module.js';
import { InboxModule } from '../inbox/inbox.module.js';
import { LocksModule } from '../locks/locks.module.js';
import { PlanningModule } from '../planning/planning.module.js';
import { PlansModule } from '../plans/plans.module.js';
import { PoliciesModule } from '../policies/policies.module.js';
import { ProjectsModule } from '../projects/projects.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { ReportsModule } from '../reports/reports.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { StateModule } from '../state/state.module.js';
import { TeamsModule } from '../teams/teams.module.js';
import { AbandonCommand } from './abandon-command.js';
import { ApplyCommand } from './apply-command.js';
import { ApproveCommand } from './approve-command.js';
import { ApprovePoliciesCommand } from './approve-policies-command.js';
import { CancelCommand } from './cancel-command.js';
import { CommandTeams } from './command-teams.js';
import { Commands } from './commands.js';
import { CommentRunner } from './comment-runner.js';
import { ConsoleActions } from './console-actions.js';
import { HookWait } from './hook-wait.js';
import { MergeApplier } from './merge-applier.js';
import { MergeClearance } from './merge-clearance.js';
import { PlanCommand } from './plan-command.js';
import { PullSync } from './pull-sync.js';
import { ResolveCommand } from './resolve-command.js';
import { Selection } from './selection.js';
import { UnlockCommand } from './unlock-command.js';
import { VersionCommand } from './version-command.js';

@Module({
  imports: [
    ApplyingModule,
    ApprovalsModule,
    HooksModule,
    InboxModule,
    LocksModule,
    PlanningModule,
    PlansModule,
    PoliciesModule,
    ProjectsModule,
    ProposalsModule,
    ReportsModule,
    RepositoriesModule,
    RunsModule,
    StateModule,
    TeamsModule,
  ],
  providers: [
    PullSync,
    MergeApplier,
    MergeClearance,
    Commands,
    CommandTeams,
    CommentRunner,
    ConsoleActions,
    PlanCommand,
    ApplyCommand,
    ApproveCommand,
    ApprovePoliciesCommand,
    UnlockCommand,
    CancelCommand,
    ResolveCommand,
    AbandonCommand,
    VersionCommand,
    Selection,
    HookWait,
  ],
  exports: [ConsoleActions],
})
export class CommandsModule {}
