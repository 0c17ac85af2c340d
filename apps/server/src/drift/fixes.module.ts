import { Module } from '@nestjs/common';
import { DriftFixesModule } from '../drift-fixes/drift-fixes.module.js';
import { PlanningModule } from '../planning/planning.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { TeamsModule } from '../teams/teams.module.js';
import { FixDesk } from './fix-desk.js';
import { FixesController } from './fixes.controller.js';

@Module({
  imports: [DriftFixesModule, PlanningModule, RepositoriesModule, TeamsModule],
  controllers: [FixesController],
  providers: [FixDesk],
})
export class FixesModule {}
