import { Module } from '@nestjs/common';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { HooksModule } from '../hooks/hooks.module.js';
import { IdentityModule } from '../identity/identity.module.js';
import { LocksModule } from '../locks/locks.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { PlansModule } from '../plans/plans.module.js';
import { ProjectsModule } from '../projects/projects.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { RunTokensModule } from '../run-tokens/run-tokens.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { StateModule } from '../state/state.module.js';
import { TeamsModule } from '../teams/teams.module.js';
import { VaultModule } from '../vault/vault.module.js';
import { HookRuns } from './hook-runs.js';
import { HookedTrees } from './hooked-trees.js';
import { MergeFinder } from './merge-finder.js';
import { MergedPulls } from './merged-pulls.js';
import { PlanPhase } from './plan-phase.js';
import { PlanRequirements } from './plan-requirements.js';
import { PlanRuns } from './plan-runs.js';
import { Planner } from './planner.js';
import { PostHooks } from './post-hooks.js';
import { PreHooks } from './pre-hooks.js';
import { ProjectConfig } from './project-config.js';
import { PullFollower } from './pull-follower.js';
import { PullLifecycle } from './pull-lifecycle.js';
import { RecoveryInputs } from './recovery-inputs.js';
import { Removals } from './removals.js';
import { Renames } from './renames.js';
import { Roster } from './roster.js';
import { RunSpecs } from './run-specs.js';
import { SourceReview } from './source-review.js';
import { Surveyor } from './surveyor.js';

@Module({
  imports: [
    ApprovalsModule,
    HooksModule,
    IdentityModule,
    LocksModule,
    NotificationsModule,
    PlansModule,
    ProjectsModule,
    ProposalsModule,
    RepositoriesModule,
    RunTokensModule,
    RunsModule,
    StateModule,
    TeamsModule,
    VaultModule,
  ],
  providers: [
    RecoveryInputs,
    ProjectConfig,
    Surveyor,
    MergeFinder,
    MergedPulls,
    Planner,
    Roster,
    Removals,
    Renames,
    PullLifecycle,
    PullFollower,
    RunSpecs,
    PlanPhase,
    PlanRequirements,
    PlanRuns,
    SourceReview,
    PreHooks,
    PostHooks,
    HookRuns,
    HookedTrees,
  ],
  exports: [
    MergeFinder,
    MergedPulls,
    ProjectConfig,
    Surveyor,
    Planner,
    Roster,
    Removals,
    PullFollower,
    RunSpecs,
    PlanPhase,
    PlanRuns,
    PreHooks,
    PostHooks,
  ],
})
export class PlanningModule {}
