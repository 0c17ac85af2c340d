import { Module } from '@nestjs/common';
import { ApplyingModule } from '../applying/applying.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { CommandsModule } from '../commands/commands.module.js';
import { FreezeModule } from '../freeze/freeze.module.js';
import { LocksModule } from '../locks/locks.module.js';
import { PlanningModule } from '../planning/planning.module.js';
import { PlansModule } from '../plans/plans.module.js';
import { PoliciesModule } from '../policies/policies.module.js';
import { ProjectsModule } from '../projects/projects.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { StateModule } from '../state/state.module.js';
import { ActionDesk } from './action-desk.js';
import { ActionsController } from './actions.controller.js';
import { GateReader } from './gate-reader.js';
import { InboxReader } from './inbox-reader.js';
import { LocksController } from './locks.controller.js';
import { PlanReader } from './plan-reader.js';
import { PlansController } from './plans.controller.js';
import { ProjectsController } from './projects.controller.js';
import { PullsController } from './pulls.controller.js';
import { RecoveryController } from './recovery.controller.js';
import { ReviewController } from './review.controller.js';
import { RunsController } from './runs.controller.js';
import { StateReader } from './state-reader.js';
import { StatesController } from './states.controller.js';
import { WorkersController } from './workers.controller.js';

@Module({
  imports: [
    ApplyingModule,
    ApprovalsModule,
    CommandsModule,
    FreezeModule,
    LocksModule,
    PlanningModule,
    PlansModule,
    PoliciesModule,
    ProjectsModule,
    ProposalsModule,
    RepositoriesModule,
    RunsModule,
    StateModule,
  ],
  controllers: [
    ActionsController,
    LocksController,
    PlansController,
    ProjectsController,
    PullsController,
    RecoveryController,
    ReviewController,
    RunsController,
    StatesController,
    WorkersController,
  ],
  providers: [ActionDesk, GateReader, InboxReader, PlanReader, StateReader],
  exports: [ActionDesk],
})
export class ApiModule {}
