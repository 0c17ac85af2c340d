import { Module } from '@nestjs/common';
import { ApplyingModule } from '../applying/applying.module.js';
import { HooksModule } from '../hooks/hooks.module.js';
import { IdentityModule } from '../identity/identity.module.js';
import { LogsModule } from '../logs/logs.module.js';
import { PlanningModule } from '../planning/planning.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { VaultModule } from '../vault/vault.module.js';
import { LocalGateway } from './local-gateway.js';
import { RefusalAudit } from './network-refusals.js';
import { RunExtras } from './run-extras.js';
import { RunSources } from './run-sources.js';
import { WorkerTokens } from './worker-tokens.js';
import { WorkersController } from './workers.controller.js';

@Module({
  imports: [
    ApplyingModule,
    HooksModule,
    IdentityModule,
    LogsModule,
    PlanningModule,
    ProposalsModule,
    RepositoriesModule,
    RunsModule,
    VaultModule,
  ],
  controllers: [WorkersController],
  providers: [LocalGateway, RefusalAudit, RunExtras, RunSources, WorkerTokens],
  exports: [LocalGateway],
})
export class GatewayModule {}
