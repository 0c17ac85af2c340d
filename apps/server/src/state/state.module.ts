import { Module } from '@nestjs/common';
import { PlansModule } from '../plans/plans.module.js';
import { RunTokensModule } from '../run-tokens/run-tokens.module.js';
import { VaultModule } from '../vault/vault.module.js';
import { LoopbackListener } from './loopback-listener.js';
import { ManagedStates } from './managed-states.js';
import { StateAccess } from './state-access.js';
import { StateExits } from './state-exits.js';
import { StateVersions } from './state-versions.js';
import { StateController } from './state.controller.js';

@Module({
  imports: [PlansModule, RunTokensModule, VaultModule],
  controllers: [StateController],
  providers: [LoopbackListener, ManagedStates, StateAccess, StateExits, StateVersions],
  exports: [ManagedStates, StateAccess, StateExits, StateVersions],
})
export class StateModule {}
