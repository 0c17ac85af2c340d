import { Module, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ArtifactStore } from '#seal/artifact-store';
import { KeyRing } from '#seal/key-ring';
import { AuditModule } from '../audit/audit.module.js';
import { RUNTIME } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { FreezeModule } from '../freeze/freeze.module.js';
import { OutboxModule } from '../outbox/outbox.module.js';
import { Installation } from '../vault/installation.js';
import { VaultModule } from '../vault/vault.module.js';
import { Aftermath } from './aftermath.js';

interface Opened {
  database: Database;
  ring: KeyRing;
  store: ArtifactStore;
  installation: Installation;
}

@Module({ imports: [AuditModule, FreezeModule, OutboxModule, VaultModule], providers: [Aftermath] })
class OfflineModule {}

/** The services that only keep records, for commands that have no forge. No message is delivered. */
export function offlineServices({ database, ring, store, installation }: Opened) {
  const providers = [
    { provide: RUNTIME, useValue: { now: Date.now } },
    { provide: Database, useValue: database },
    { provide: KeyRing, useValue: ring },
    { provide: ArtifactStore, useValue: store },
    { provide: Installation, useValue: installation },
  ];
  const root: DynamicModule = {
    module: OfflineModule,
    global: true,
    providers,
    exports: providers,
  };
  return NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
}
