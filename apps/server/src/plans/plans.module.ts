import { Module } from '@nestjs/common';
import { RunTokensModule } from '../run-tokens/run-tokens.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { VaultModule } from '../vault/vault.module.js';
import { Plans } from './plans.js';

@Module({
  imports: [RunTokensModule, RunsModule, VaultModule],
  providers: [Plans],
  exports: [Plans],
})
export class PlansModule {}
