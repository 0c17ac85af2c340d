import { Module } from '@nestjs/common';
import { ApiModule } from '../api/api.module.js';
import { AuthModule } from '../auth/auth.module.js';
import { CommandsModule } from '../commands/commands.module.js';
import { FreezeModule } from '../freeze/freeze.module.js';
import { HealthModule } from '../health/health.module.js';
import { PlansModule } from '../plans/plans.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { ApiCommands } from './api-commands.js';
import { CommandsController } from './commands.controller.js';
import { HeldLocks } from './held-locks.js';
import { AtlantisLocksController } from './locks.controller.js';
import { PagesController } from './pages.controller.js';
import { PullFinder } from './pull-finder.js';
import { ResultReader } from './result-reader.js';
import { StatusController } from './status.controller.js';

@Module({
  imports: [
    ApiModule,
    AuthModule,
    CommandsModule,
    FreezeModule,
    HealthModule,
    PlansModule,
    ProposalsModule,
    RepositoriesModule,
    RunsModule,
  ],
  controllers: [AtlantisLocksController, CommandsController, PagesController, StatusController],
  providers: [ApiCommands, HeldLocks, PullFinder, ResultReader],
})
export class AtlantisApiModule {}
