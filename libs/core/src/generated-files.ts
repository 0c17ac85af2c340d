import { z } from 'zod';

export const GENERATED_LIMITS = { files: 20_000, bytes: 32 * 1024 * 1024 };

function isInsideCheckout(path: string): boolean {
  const isPlain = (name: string) => !['', '.', '..', '.git'].includes(name.toLowerCase());
  return !path.includes('\0') && path.split('/').every(isPlain);
}

const generatedFile = z.object({
  path: z.string().refine(isInsideCheckout),
  /** `deleted` also takes all that lies below the path. */
  kind: z.enum(['file', 'executable', 'symlink', 'deleted']),
  /** A link's content is its target. */
  base64: z.string(),
});

/** One change that pre hooks made to the checkout. In a list, deletions come first. */
export type GeneratedFile = z.infer<typeof generatedFile>;

const stored = z.object({
  version: z.literal(1),
  files: z.array(generatedFile).max(GENERATED_LIMITS.files),
});

export function encodeGenerated(files: GeneratedFile[]): Buffer {
  return Buffer.from(JSON.stringify({ version: 1, files }));
}

export function decodeGenerated(bytes: Buffer): GeneratedFile[] {
  return stored.parse(JSON.parse(bytes.toString())).files;
}

/** `a` and `a/b` for `a/b/c`. */
export function parentsOf(path: string): string[] {
  const names = path.split('/');
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join('/'));
}
