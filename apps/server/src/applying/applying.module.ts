import { Module } from '@nestjs/common';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { FreezeModule } from '../freeze/freeze.module.js';
import { LocksModule } from '../locks/locks.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { PlanningModule } from '../planning/planning.module.js';
import { PlansModule } from '../plans/plans.module.js';
import { PoliciesModule } from '../policies/policies.module.js';
import { ProjectsModule } from '../projects/projects.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunTokensModule } from '../run-tokens/run-tokens.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { StateModule } from '../state/state.module.js';
import { VaultModule } from '../vault/vault.module.js';
import { ApplyClaims } from './apply-claims.js';
import { ApplyResults } from './apply-results.js';
import { GateKeeper } from './gate-keeper.js';
import { StateWrites } from './state-writes.js';
import { WorldChecks } from './world-checks.js';

@Module({
  imports: [
    ApprovalsModule,
    FreezeModule,
    LocksModule,
    NotificationsModule,
    PlanningModule,
    PlansModule,
    PoliciesModule,
    ProjectsModule,
    ProposalsModule,
    RepositoriesModule,
    RunTokensModule,
    RunsModule,
    StateModule,
    VaultModule,
  ],
  providers: [GateKeeper, ApplyClaims, ApplyResults, StateWrites, WorldChecks],
  exports: [GateKeeper, ApplyClaims, ApplyResults, StateWrites, WorldChecks],
})
export class ApplyingModule {}
