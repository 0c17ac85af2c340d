import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { UserError } from '#core/errors';
import { ArtifactMissingError, type ArtifactStore } from '#seal/artifact-store';
import type { Database } from '../database/database.js';
import { StateVersion } from '../state/state.entities.js';
import { DataKey } from '../vault/data-key.entity.js';
import { ARTIFACTS, memberOf, type Member } from './archive.js';

const COPIES_AT_ONCE = 8;
/** A restore voids every plan, and a backup should not keep what an apply is meant to destroy. */
const SAVED_PLAN = /^bundle-/;

async function stateArtifactIds(database: Database): Promise<string[]> {
  const versions = await database.read((tx) =>
    tx.find(StateVersion, { select: { stateKey: true, version: true, artifactId: true } }),
  );
  return versions.map(({ artifactId }) => artifactId);
}

/** The artifacts of managed state versions that the store does not hold. */
export async function findLostStates(database: Database, store: ArtifactStore): Promise<string[]> {
  const held = new Set(await store.list());
  return (await stateArtifactIds(database)).filter((id) => !held.has(id));
}

export function stateIsMissing(id: string): UserError {
  return new UserError(
    `The artifact store lacks ${id}, a version of a managed state. Check --artifact-store, or put that file back from a backup.`,
  );
}

/** What a snapshot needs of a store that may have changed since. */
export async function* artifactsFor(
  snapshot: Database,
  store: ArtifactStore,
): AsyncGenerator<Member> {
  const states = new Set(await stateArtifactIds(snapshot));
  const keys = await snapshot.read((tx) => tx.find(DataKey, { select: { id: true } }));
  for (const id of new Set([...states, ...keys.map((key) => key.id)])) {
    if (SAVED_PLAN.test(id)) continue;
    try {
      yield memberOf(`${ARTIFACTS}/${id}`, await buffer(await store.read(id)));
    } catch (error) {
      if (!(error instanceof ArtifactMissingError)) throw error;
      // A state is written before its record. Other keys come first, and their artifacts may go.
      if (states.has(id)) throw stateIsMissing(id);
    }
  }
}

/** Returns how many. No copy is still under way when it rejects. */
export async function copyArtifacts(from: ArtifactStore, to: ArtifactStore): Promise<number> {
  const ids = await from.list();
  const faults: unknown[] = [];
  await pLimit(COPIES_AT_ONCE).map(ids, async (id) => {
    try {
      if (faults.length === 0) await to.write(id, await from.read(id));
    } catch (error) {
      faults.push(error);
    }
  });
  if (faults.length > 0) throw faults[0];
  return ids.length;
}
