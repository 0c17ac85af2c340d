import type { KeyObject } from 'node:crypto';
import { sha256 } from '#core/digest';
import type { ChainHead } from '../audit/audit-event.js';
import type { AuditIndexRow } from '../audit/audit-index.entity.js';
import type { AuditCheckpoint, AuditRow } from '../audit/audit.entities.js';
import { isSigned } from '../audit/export-format.js';
import { indexRowOf } from '../audit/index-row.js';
import { readBody } from './shown-event.js';

/** The stored rows that follow one head. */
export interface Stretch {
  /** Oldest first. */
  rows: AuditRow[];
  indexRows: AuditIndexRow[];
  checkpoints: AuditCheckpoint[];
  reachesEnd: boolean;
}

export interface Finding {
  /** The last event that is sound. */
  head: ChainHead;
  problem: string | null;
}

/** `anchor` is a head that was verified before, and so must still be in the chain. */
export function checkStretch(
  from: ChainHead,
  stretch: Stretch,
  { publicKey, anchor }: { publicKey: KeyObject; anchor: ChainHead },
): Finding {
  const indexRows = new Map(stretch.indexRows.map((row) => [row.seq, row]));
  const checkpoints = new Map(stretch.checkpoints.map((row) => [row.seq, row]));
  let head = from;
  for (const row of stretch.rows) {
    const problem =
      checkEvent(head, row, indexRows.get(row.seq)) ??
      checkSignature(row, checkpoints.get(row.seq), publicKey) ??
      checkAnchor(row, anchor);
    if (problem) return { head, problem };
    head = { seq: row.seq, hash: row.hash };
  }
  const isCutOff = stretch.reachesEnd && Math.max(anchor.seq, ...checkpoints.keys()) > head.seq;
  return { head, problem: isCutOff ? `The events after ${head.seq} were removed.` : null };
}

function checkEvent(before: ChainHead, row: AuditRow, indexRow?: AuditIndexRow): string | null {
  const seq = before.seq + 1;
  if (row.seq !== seq) return `Event ${seq} was removed.`;
  if (sha256(row.body) !== row.hash) return `Event ${seq} was edited: it does not match its hash.`;
  const event = readBody(row.body);
  if (event?.seq !== seq) return `Event ${seq} was replaced or moved.`;
  if (event.previous !== before.hash) {
    return `Event ${before.seq} or ${seq} was replaced: the link between them is broken.`;
  }
  const stored = new Map(Object.entries(indexRow ?? {}));
  if (Object.entries(indexRowOf(event)).some(([column, value]) => stored.get(column) !== value)) {
    return `The index entry of event ${seq} was edited or removed, so filters may hide the event.`;
  }
  return null;
}

function checkSignature(
  row: AuditRow,
  checkpoint: AuditCheckpoint | undefined,
  publicKey: KeyObject,
): string | null {
  if (!checkpoint) return null;
  if (!isSigned('checkpoint', checkpoint, publicKey)) {
    return `The signature for event ${row.seq} is forged, or was made with another key.`;
  }
  if (checkpoint.hash === row.hash) return null;
  return `The events up to ${row.seq} are not the ones that were signed.`;
}

function checkAnchor(row: AuditRow, anchor: ChainHead): string | null {
  if (row.seq !== anchor.seq || row.hash === anchor.hash) return null;
  return `The events up to ${row.seq} are not the ones that were verified before.`;
}
