import { createHmac, createPrivateKey, type KeyObject } from 'node:crypto';
import { canonicalJson } from '#core/digest';
import { newSealKey } from '#seal/cipher';
import { parseWrapped, type KeyRing } from '#seal/key-ring';
import type { Transaction } from '../database/database.js';
import { InstallationRecord } from './installation.entity.js';

const DIGEST_KEY_CONTEXT = 'installation:digest-key';
const AUDIT_KEY_CONTEXT = 'installation:audit-key';
// What precedes the 32-byte seed in an Ed25519 private key (RFC 8410).
const ED25519_PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** The secrets that stay the same for life. The master keys only wrap them, so can be rotated. */
export class Installation {
  private constructor(
    readonly installedAt: number,
    readonly auditKey: KeyObject,
    private readonly digestKey: Buffer,
  ) {}

  static async load(tx: Transaction, ring: KeyRing, now: number): Promise<Installation> {
    const record =
      (await tx.findOneBy(InstallationRecord, { id: 1 })) ??
      (await tx.save(InstallationRecord, {
        id: 1,
        // Rounded down, as forges round the times that it is compared with.
        installedAt: Math.floor(now / 1000) * 1000,
        wrappedDigestKey: ring.wrap(newSealKey(DIGEST_KEY_CONTEXT)),
        wrappedAuditKey: ring.wrap(newSealKey(AUDIT_KEY_CONTEXT)),
      }));
    const unwrap = (wrapped: string, context: string) =>
      Buffer.from(ring.unwrap(wrapped, context).keyBase64, 'base64');
    const auditKey = createPrivateKey({
      key: Buffer.concat([ED25519_PKCS8_PREFIX, unwrap(record.wrappedAuditKey, AUDIT_KEY_CONTEXT)]),
      format: 'der',
      type: 'pkcs8',
    });
    const digestKey = unwrap(record.wrappedDigestKey, DIGEST_KEY_CONTEXT);
    return new Installation(record.installedAt, auditKey, digestKey);
  }

  /** Throws if the ring is another installation's. Reads only what every release has. */
  static async checkRing(tx: Transaction, ring: KeyRing): Promise<void> {
    const [record] = await tx.find(InstallationRecord, { select: { wrappedDigestKey: true } });
    if (record) ring.unwrap(record.wrappedDigestKey, DIGEST_KEY_CONTEXT);
  }

  static async masterKeyId(tx: Transaction): Promise<string> {
    const { wrappedDigestKey } = await tx.findOneByOrFail(InstallationRecord, { id: 1 });
    return parseWrapped(wrappedDigestKey).masterId;
  }

  /** Returns how many secrets were under another master key. */
  static async rewrap(tx: Transaction, ring: KeyRing, masterId: string): Promise<number> {
    const record = await tx.findOneByOrFail(InstallationRecord, { id: 1 });
    if (parseWrapped(record.wrappedDigestKey).masterId === masterId) return 0;
    const again = (wrapped: string, context: string) =>
      ring.wrap(ring.unwrap(wrapped, context), masterId);
    const secrets = {
      wrappedDigestKey: again(record.wrappedDigestKey, DIGEST_KEY_CONTEXT),
      wrappedAuditKey: again(record.wrappedAuditKey, AUDIT_KEY_CONTEXT),
    };
    await tx.update(InstallationRecord, 1, secrets);
    return Object.keys(secrets).length;
  }

  /** A digest that is safe to store: without the key, a secret inside it cannot be guessed. */
  keyedDigest(value: unknown): string {
    return createHmac('sha256', this.digestKey).update(canonicalJson(value)).digest('hex');
  }
}
