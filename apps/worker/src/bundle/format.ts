import type { FileHandle } from 'node:fs/promises';
import { z } from 'zod';

export const FORMAT_LINE = Buffer.from('planlock-bundle 1\n');

const variables = z.object({
  options: z.array(z.object({ flag: z.enum(['var', 'var-file']), value: z.string() })),
  env: z.record(z.string(), z.string().nullable()),
});

/** What an apply must know of its plan. */
export const manifestSchema = z.object({
  /** Null for a workflow that `unverified_apply` let through. */
  planDigest: z.string().nullable(),
  /** As the plan saw it. The first release did not keep it. */
  checkoutPath: z.string().optional(),
  lineage: z.string().nullable(),
  secrets: z.array(z.string()),
  expectsNewSecrets: z.boolean(),
  /** For an operation on the state: the serial that its preview saw. */
  serial: z.number().optional(),
  /** For a push: the state that was previewed. */
  pushedState: z.string().optional(),
  /** For the creation of a workspace: all that its run gets. */
  backend: z
    .object({ files: z.record(z.string(), z.string()), args: z.array(z.string()) })
    .optional(),
  variables,
  /** The program's digest, each dependency's outputs, and what Terragrunt gave to the engine. */
  terragrunt: z
    .object({ digest: z.string(), outputs: z.array(z.tuple([z.string(), z.string()])), variables })
    .optional(),
});

const place = {
  tree: z.enum(['repo', 'data']),
  path: z.string().refine((path) => path.split('/').every((name) => !/^\.{0,2}$/.test(name))),
};
const mode = z.int().min(0).max(0o777);

export const entrySchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('deleted'), ...place }),
  z.object({ kind: z.literal('directory'), ...place, mode }),
  z.object({ kind: z.literal('symlink'), ...place, target: z.string() }),
  /** Followed by `size` bytes. */
  z.object({ kind: z.literal('file'), ...place, mode, size: z.int().min(0), mtimeMs: z.number() }),
  z.object({ kind: z.literal('end') }),
]);

export type Manifest = z.infer<typeof manifestSchema>;
export type Entry = z.infer<typeof entrySchema>;

export function encodeRecord(record: Manifest | Entry): Buffer {
  const json = Buffer.from(JSON.stringify(record));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(json.length);
  return Buffer.concat([length, json]);
}

const CHUNK_BYTES = 1024 * 1024;

export class RecordReader {
  constructor(private readonly file: FileHandle) {}

  async bytes(count: number): Promise<Buffer> {
    const { buffer, bytesRead } = await this.file.read(Buffer.alloc(count), 0, count, null);
    if (bytesRead < count) throw new Error('the bundle ends early');
    return buffer;
  }

  async record<T>(schema: z.ZodType<T>): Promise<T> {
    const length = (await this.bytes(4)).readUInt32BE();
    return schema.parse(JSON.parse((await this.bytes(length)).toString()));
  }

  async *content(size: number): AsyncGenerator<Buffer> {
    for (let left = size; left > 0; left -= CHUNK_BYTES) {
      yield await this.bytes(Math.min(left, CHUNK_BYTES));
    }
  }
}
