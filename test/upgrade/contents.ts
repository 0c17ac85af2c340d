import 'reflect-metadata';
import { createPublicKey } from 'node:crypto';
import { buffer, text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { openStream } from '#seal/cipher';
import { AuditLog } from '#server/audit/audit-log';
import { verifyExport } from '#server/audit/verify-export';
import { ENTITIES } from '#server/entities';
import { withStorage } from '#server/storage';

/** Migrates, and reads every record by its entity's name, the verified audit log and the states. */
export function contentsOf(settings) {
  return withStorage(settings, 'owner', async ({ database, installation, ring, store }) => {
    const records: Record<string, any[]> = {};
    for (const entity of ENTITIES) {
      records[entity.name] = await database.read((tx) => {
        const { columns, primaryColumns } = tx.dataSource.getMetadata(entity);
        return tx.find(entity, {
          select: Object.fromEntries(columns.map(({ propertyName }) => [propertyName, true])),
          order: Object.fromEntries(
            primaryColumns.map(({ propertyName }) => [propertyName, 'ASC']),
          ),
        });
      });
    }
    const open = async ({ id, context }) => {
      const { wrapped } = records.DataKey.find((key) => key.id === id);
      return buffer(openStream(await store.read(id), ring.unwrap(wrapped, context)));
    };
    const audit = new AuditLog(database, installation, { now: Date.now });
    const lines = (await text(audit.export())).split('\n');
    const verdict = await verifyExport(lines, createPublicKey(installation.auditKey));
    expect(verdict).toMatchObject({ valid: true });
    const events = records.AuditRow.map(({ body }) => JSON.parse(body));
    /** The value of the one resource, in its latest state. */
    const appliedValue = async () => {
      const { stateKey, artifactId: id } = records.StateVersion.at(-1);
      const state = JSON.parse(String(await open({ id, context: `state:${stateKey}:${id}` })));
      return state.resources[0].instances[0].attributes.input.value;
    };
    return { records, events, open, appliedValue };
  });
}
