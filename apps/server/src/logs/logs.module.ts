import { Module } from '@nestjs/common';
import { VaultModule } from '../vault/vault.module.js';
import { LiveLogs } from './live-logs.js';
import { RunLogs } from './run-logs.js';
import { RunProgress } from './run-progress.js';
import { SealedLogs } from './sealed-logs.js';

@Module({
  imports: [VaultModule],
  providers: [LiveLogs, RunLogs, RunProgress, SealedLogs],
  exports: [RunLogs, RunProgress],
})
export class LogsModule {}
