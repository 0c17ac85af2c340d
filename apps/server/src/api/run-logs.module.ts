import { Module } from '@nestjs/common';
import { LogsModule } from '../logs/logs.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunLogsController } from './run-logs.controller.js';

@Module({ imports: [LogsModule, RepositoriesModule], controllers: [RunLogsController] })
export class RunLogsModule {}
