import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import { pino } from 'pino';
import supertest from 'supertest';
import { onTestFinished } from 'vitest';
import { loadStorageSettings } from '#config/load-settings';
import { AuditApiModule } from '#server/audit-api/audit-api.module';
import { AuditLog } from '#server/audit/audit-log';
import { AuditModule } from '#server/audit/audit.module';
import { RUNTIME } from '#server/common/runtime';
import { Database } from '#server/database/database';
import { openStorage } from '#server/storage';
import { Installation } from '#server/vault/installation';
import { scratchDir } from './scratch-dir.js';

const ROUTINE = {
  actor: 'planlock',
  source: 'system',
  action: 'command',
  outcome: 'ok',
  subject: {},
};

/** The audit endpoints over a real database, with a clock to set and without the access guard. */
export async function startAuditApi(dataDir = scratchDir()) {
  const clock = { now: Date.parse('2026-03-01T00:00:00Z') };
  const { database, installation } = await openStorage(
    await loadStorageSettings({ 'data-dir': dataDir }, {}),
    'server',
    0,
  );
  const providers = [
    { provide: RUNTIME, useValue: { now: () => clock.now, logger: pino({ level: 'silent' }) } },
    { provide: Database, useValue: database },
    { provide: Installation, useValue: installation },
  ];
  const app = await NestFactory.create(
    { module: AuditModule, global: true, imports: [AuditApiModule], providers, exports: providers },
    { logger: false, abortOnError: false },
  );
  await app.listen(0, '127.0.0.1');
  let closing;
  const close = () => (closing ??= app.close().then(() => database.close()));
  onTestFinished(close);

  const audit = app.get(AuditLog);
  const get = (path, query = {}) =>
    supertest(app.getHttpServer()).get(`/api/v1/${path}`).query(query).buffer();
  return {
    audit,
    clock,
    dataDir,
    close,
    get,
    json: async (path, query = {}) => (await get(path, query).expect(200)).body,
    sql: (text, values = []) => database.transaction((tx) => tx.query(text, values)),
    /** Records the entries a minute apart, and signs the last. */
    record: (...entries) =>
      database.transaction(async (tx) => {
        for (const entry of entries) {
          await audit.record(tx, { ...ROUTINE, ...entry });
          clock.now += 60_000;
        }
        await audit.checkpoint(tx);
      }),
  };
}
