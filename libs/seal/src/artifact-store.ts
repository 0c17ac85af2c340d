import type { Readable } from 'node:stream';

export class ArtifactMissingError extends Error {
  constructor(id: string) {
    super(`The artifact store does not hold ${id}.`);
  }
}

/** Keeps sealed data. An id is letters, digits, `.`, `_` and `-`, and does not start with `.`. */
export abstract class ArtifactStore {
  /** All or nothing, and durable once it resolves. Replaces what the id held. */
  abstract write(id: string, data: Readable): Promise<void>;

  /** Rejects with `ArtifactMissingError`. */
  abstract read(id: string): Promise<Readable>;

  /** Safe to repeat. */
  abstract remove(id: string): Promise<void>;

  /** The ids of finished writes. */
  abstract list(): Promise<string[]>;
}

export function isArtifactId(id: string): boolean {
  return /^[\w-][\w.-]{0,199}$/.test(id);
}

export function assertArtifactId(id: string): void {
  if (!isArtifactId(id)) throw new Error(`${JSON.stringify(id)} is not an artifact id.`);
}
