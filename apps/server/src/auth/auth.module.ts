import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { VaultModule } from '../vault/vault.module.js';
import { AccessGuard } from './access.guard.js';
import { Accounts } from './accounts.js';
import { ApiTokens } from './api-tokens.js';
import { Callers } from './callers.js';
import { ErrorFilter } from './error.filter.js';
import { ForgeAccess } from './forge-access.js';
import { ForgeGrants } from './forge-grants.js';
import { Pruner } from './pruner.js';
import { SessionCookies } from './session-cookies.js';
import { SessionStore } from './session-store.js';
import { SharedLogin } from './shared-login.js';
import { Throttle } from './throttle.js';

const SHARED = [Accounts, ApiTokens, Callers, ForgeAccess, SessionCookies, SharedLogin, Throttle];

@Module({
  imports: [VaultModule],
  providers: [
    ...SHARED,
    ForgeGrants,
    Pruner,
    SessionStore,
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_FILTER, useClass: ErrorFilter },
  ],
  exports: [...SHARED, Pruner],
})
export class AuthModule {}
