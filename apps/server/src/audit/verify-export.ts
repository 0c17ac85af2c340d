import type { KeyObject } from 'node:crypto';
import { z } from 'zod';
import { canonicalJson, sha256 } from '#core/digest';
import { EMPTY_CHAIN, type ChainHead } from './audit-event.js';
import { eventLine, EXPORT_VERSION, headerLine, isSigned, signatureLine } from './export-format.js';

const eventRecord = z.object({
  type: z.literal('event'),
  hash: z.string(),
  event: z.looseObject({ seq: z.number(), previous: z.string() }),
});
const signatureRecord = z.object({
  type: z.enum(['checkpoint', 'end']),
  seq: z.number(),
  hash: z.string(),
  signature: z.string(),
});
const exportRecord = z.union([eventRecord, signatureRecord]);

export type Verdict =
  { valid: true; head: ChainHead } | { valid: false; line: number; why: string };

/** `anchors` are chain heads known from elsewhere, such as apply comments; each must be in it. */
export async function verifyExport(
  lines: AsyncIterable<string> | Iterable<string>,
  publicKey: KeyObject,
  anchors: readonly string[] = [],
): Promise<Verdict> {
  const chain = new ChainCheck(publicKey, anchors);
  let line = 0;
  for await (const text of lines) {
    line += 1;
    const why = line === 1 ? checkHeader(text) : chain.take(text);
    if (why) return { valid: false, line, why };
  }
  const why = line === 0 ? 'the file is empty' : chain.finish();
  return why ? { valid: false, line, why } : { valid: true, head: chain.head };
}

function checkHeader(text: string): string | null {
  if (text.replace(/^\uFEFF/, '') === headerLine()) return null;
  return `this is not the header of a version ${EXPORT_VERSION} Planlock audit export`;
}

function parseRecord(text: string): z.infer<typeof exportRecord> | null {
  try {
    return exportRecord.parse(JSON.parse(text));
  } catch {
    return null;
  }
}

/** Each method returns what is wrong, or null. */
class ChainCheck {
  head = EMPTY_CHAIN;
  private signedUpTo = 0;
  private ended = false;
  private readonly unseenAnchors: Set<string>;

  constructor(
    private readonly publicKey: KeyObject,
    anchors: readonly string[],
  ) {
    this.unseenAnchors = new Set(anchors);
  }

  take(text: string): string | null {
    if (text.trim() === '') return null;
    if (this.ended) return 'there is more after the signed end of the export';
    const record = parseRecord(text);
    if (!record) return `the record after event ${this.head.seq} is damaged or cut off`;
    return record.type === 'event'
      ? this.takeEvent(record, text)
      : this.takeSignature(record, text);
  }

  finish(): string | null {
    if (!this.ended) return `the export is cut off after event ${this.head.seq}`;
    const [missing] = this.unseenAnchors;
    return missing === undefined ? null : `no event has the hash ${missing}`;
  }

  private takeEvent({ event, hash }: z.infer<typeof eventRecord>, text: string): string | null {
    const expected = this.head.seq + 1;
    if (event.seq !== expected) {
      return `event ${expected} was removed or moved: event ${event.seq} stands in its place`;
    }
    const body = canonicalJson(event);
    // Comparing the text too rules out repeated keys, which other JSON readers might prefer.
    if (sha256(body) !== hash || eventLine({ body, hash }) !== text) {
      return `event ${event.seq} was edited: it does not match its hash`;
    }
    if (event.previous !== this.head.hash) {
      return `event ${this.head.seq} or ${event.seq} was replaced: the link between them is broken`;
    }
    this.head = { seq: event.seq, hash };
    this.unseenAnchors.delete(hash);
    return null;
  }

  private takeSignature(record: z.infer<typeof signatureRecord>, text: string): string | null {
    if (
      signatureLine(record.type, record) !== text ||
      !isSigned(record.type, record, this.publicKey)
    ) {
      return `the signature for event ${record.seq} is forged, or was made with another key`;
    }
    if (record.seq !== this.head.seq) {
      return `the signature for event ${record.seq} follows event ${this.head.seq}: events were removed or moved`;
    }
    if (record.hash !== this.head.hash) {
      return `events ${this.signedUpTo + 1} to ${record.seq} are not the ones that were signed`;
    }
    this.signedUpTo = record.seq;
    this.ended = record.type === 'end';
    return null;
  }
}
