import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { LogsModule } from '../logs/logs.module.js';
import { RemovedRecordFilter } from './removed-record.filter.js';
import { Retention } from './retention.js';

@Module({
  imports: [LogsModule],
  providers: [Retention, { provide: APP_FILTER, useClass: RemovedRecordFilter }],
  exports: [Retention],
})
export class RetentionModule {}
