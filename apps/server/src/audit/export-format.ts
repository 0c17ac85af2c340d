import { sign, verify, type KeyObject } from 'node:crypto';
import type { ChainHead } from './audit-event.js';

export const EXPORT_VERSION = 1;

/** `end` is signed differently from a checkpoint, so that an export cannot be cut off at one. */
export type SignatureType = 'checkpoint' | 'end';

const signedText = (type: SignatureType, { seq, hash }: ChainHead) =>
  Buffer.from(`planlock-audit ${EXPORT_VERSION} ${type} ${seq} ${hash}`);

export function signHead(type: SignatureType, head: ChainHead, privateKey: KeyObject): string {
  return sign(null, signedText(type, head), privateKey).toString('base64');
}

export function isSigned(
  type: SignatureType,
  head: ChainHead & { signature: string },
  publicKey: KeyObject,
): boolean {
  return verify(null, signedText(type, head), publicKey, Buffer.from(head.signature, 'base64'));
}

export function headerLine(): string {
  return JSON.stringify({ type: 'header', format: 'planlock-audit', version: EXPORT_VERSION });
}

export function eventLine(row: { body: string; hash: string }): string {
  return `{"type":"event","hash":"${row.hash}","event":${row.body}}`;
}

export function signatureLine(
  type: SignatureType,
  { seq, hash, signature }: ChainHead & { signature: string },
): string {
  return JSON.stringify({ type, seq, hash, signature });
}
