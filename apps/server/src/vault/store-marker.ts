import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { UserError } from '#core/errors';
import { ArtifactMissingError, type ArtifactStore } from '#seal/artifact-store';
import type { Database } from '../database/database.js';
import { StoreMarker } from './store-marker.entity.js';

export function writeMarker(store: ArtifactStore, id: string): Promise<void> {
  return store.write(id, Readable.from(['This store belongs to a Planlock database.\n']));
}

/** Ties a store to its database at the first start. Returns the marker's id. */
export async function markStore(database: Database, store: ArtifactStore): Promise<string> {
  const [known] = await database.transaction((tx) => tx.find(StoreMarker));
  if (known) return known.id;
  const id = `marker-${randomUUID()}`;
  await writeMarker(store, id);
  const first = await database.transaction(
    async (tx) => (await tx.find(StoreMarker))[0] ?? tx.save(StoreMarker, { id }),
  );
  if (first.id !== id) await store.remove(id);
  return first.id;
}

/** A server with a store of its own would lose the plans and the state that the others write. */
export async function checkStore(store: ArtifactStore, markerId: string): Promise<void> {
  try {
    await buffer(await store.read(markerId));
  } catch (error) {
    if (!(error instanceof ArtifactMissingError)) throw error;
    throw new UserError(
      `The artifact store is not this database's: it lacks ${markerId}. Give every server the same ` +
        '--artifact-store, and copy all artifacts when you move it. If the store is lost for good, run `planlock restore --in-place`.',
    );
  }
}
