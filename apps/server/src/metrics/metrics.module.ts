import { Module } from '@nestjs/common';
import { AuthModule } from '../auth/auth.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { MetricsController } from './metrics.controller.js';
import { RunMetrics } from './run-metrics.js';
import { Scraper } from './scraper.js';

@Module({
  imports: [AuthModule, RepositoriesModule, RunsModule],
  controllers: [MetricsController],
  providers: [RunMetrics, Scraper],
})
export class MetricsModule {}
