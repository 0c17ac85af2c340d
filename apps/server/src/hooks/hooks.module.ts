import { Module } from '@nestjs/common';
import { RunTokensModule } from '../run-tokens/run-tokens.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { VaultModule } from '../vault/vault.module.js';
import { HookFiles } from './hook-files.js';
import { HookRecords } from './hook-records.js';

@Module({
  imports: [RunTokensModule, RunsModule, VaultModule],
  providers: [HookRecords, HookFiles],
  exports: [HookRecords, HookFiles],
})
export class HooksModule {}
