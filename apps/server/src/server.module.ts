import { Module, type DynamicModule } from '@nestjs/common';
import { RunQueue } from '#queue/run-queue';
import { ArtifactStore } from '#seal/artifact-store';
import { KeyRing } from '#seal/key-ring';
import { ApiModule } from './api/api.module.js';
import { AuditApiModule } from './audit-api/audit-api.module.js';
import { RunLogsModule } from './api/run-logs.module.js';
import { AtlantisApiModule } from './atlantis-api/atlantis-api.module.js';
import { AuditModule } from './audit/audit.module.js';
import { AuthModule } from './auth/auth.module.js';
import { CommandsModule } from './commands/commands.module.js';
import { RUNTIME, type Runtime } from './common/runtime.js';
import { ConsoleModule } from './console/console.module.js';
import { Database } from './database/database.js';
import { DriftModule } from './drift/drift.module.js';
import { FixesModule } from './drift/fixes.module.js';
import { FleetModule } from './fleet/fleet.module.js';
import { GatewayModule } from './gateway/gateway.module.js';
import { HealthModule } from './health/health.module.js';
import { STORE_MARKER_ID } from './health/readiness.js';
import { MetricsModule } from './metrics/metrics.module.js';
import { BudgetModule } from './budget/budget.module.js';
import { OutboxModule } from './outbox/outbox.module.js';
import { ReconcilerModule } from './reconciler/reconciler.module.js';
import { ReportsModule } from './reports/reports.module.js';
import { SignInModule } from './sign-in/sign-in.module.js';
import type { Storage } from './storage.js';
import { Installation } from './vault/installation.js';
import { WebhooksModule } from './webhooks/webhooks.module.js';

@Module({
  imports: [
    ApiModule,
    AtlantisApiModule,
    AuditApiModule,
    AuditModule,
    AuthModule,
    CommandsModule,
    DriftModule,
    FixesModule,
    FleetModule,
    GatewayModule,
    HealthModule,
    MetricsModule,
    OutboxModule,
    BudgetModule,
    ReconcilerModule,
    ReportsModule,
    RunLogsModule,
    SignInModule,
    WebhooksModule,
    // Last, because it answers every GET that is left.
    ConsoleModule,
  ],
})
export class ServerModule {
  static with(
    runtime: Runtime,
    storage: Storage,
    queue: RunQueue,
    markerId: string,
  ): DynamicModule {
    const providers = [
      { provide: RUNTIME, useValue: runtime },
      { provide: RunQueue, useValue: queue },
      { provide: Database, useValue: storage.database },
      { provide: KeyRing, useValue: storage.ring },
      { provide: ArtifactStore, useValue: storage.store },
      { provide: STORE_MARKER_ID, useValue: markerId },
      { provide: Installation, useValue: storage.installation },
    ];
    return { module: ServerModule, global: true, providers, exports: providers };
  }
}
