import { randomUUID } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { codeOf } from '#core/errors';
import { parseJson } from '#core/json';

// SQLite takes one writer, so `planlock keys rotate` has a running server do the work. The two
// speak through files in the data dir, which hold no key.

const order = z.object({ id: z.string(), keyId: z.string(), revokeSigningKeys: z.boolean() });

const result = z.object({
  keyId: z.string(),
  rewrapped: z.int(),
  failed: z.int(),
  /** The ids of a few that failed. */
  examples: z.array(z.string()),
  /** How many signing keys. */
  revoked: z.int(),
});

/** With neither `result` nor `error`, the server is at work. */
const answer = z.object({
  id: z.string(),
  result: result.optional(),
  error: z.string().optional(),
});

export type RotationOrder = z.infer<typeof order>;
export type RotationResult = z.infer<typeof result>;

class MessageFile<T> {
  constructor(
    private readonly path: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  async read(): Promise<T | null> {
    const text = await readFile(this.path, 'utf8').catch((error: unknown) => {
      if (codeOf(error) === 'ENOENT') return '';
      throw error;
    });
    const file = z.object({ version: z.literal(1), message: this.schema });
    return file.safeParse(parseJson(text)).data?.message ?? null;
  }

  async write(message: T): Promise<void> {
    const draft = `${this.path}.${randomUUID()}.partial`;
    await writeFile(draft, JSON.stringify({ version: 1, message }));
    await rename(draft, this.path);
  }

  remove(): Promise<void> {
    return rm(this.path, { force: true });
  }
}

export function rotationFilesIn(dataDir: string) {
  return {
    order: new MessageFile(join(dataDir, 'key-rotation.order'), order),
    answer: new MessageFile(join(dataDir, 'key-rotation.answer'), answer),
  };
}
