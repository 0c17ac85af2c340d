import { Injectable } from '@nestjs/common';
import {
  calculateJwkThumbprint,
  exportJWK,
  exportPKCS8,
  generateKeyPair,
  importPKCS8,
  SignJWT,
  type JWK,
  type JWTPayload,
} from 'jose';
import { openBuffer, sealBuffer } from '#seal/cipher';
import { SYSTEM } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Vault, type Sealed } from '../vault/vault.js';
import { nextKeyStart, signerAmong, spentAmong } from './key-schedule.js';
import { SigningKey } from './signing-key.entity.js';

export const ALGORITHM = 'RS256';

const sealedKey = (id: string): Sealed => ({
  id: `signing-key-${id}`,
  context: `signing-key:${id}`,
});

/** Nothing is kept in memory, so all servers sign with and publish the same keys. */
@Injectable()
export class SigningKeys {
  private renewing: Promise<void> | null = null;

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Pick<Runtime, 'now'>,
  ) {}

  /** Makes the first key if need be: a cloud reads the key set before it is asked to trust it. */
  async publish(): Promise<JWK[]> {
    if ((await this.list()).length === 0) await this.addIfDue();
    return (await this.list()).map(({ id, publicKey }) => ({
      kty: 'RSA',
      use: 'sig',
      alg: ALGORITHM,
      kid: id,
      ...publicKey,
    }));
  }

  async sign(tx: Transaction, payload: JWTPayload & { exp: number }) {
    const key = signerAmong(await tx.find(SigningKey), this.runtime.now());
    const sealKey = key && (await this.vault.findKey(tx, sealedKey(key.id)));
    if (!key || !sealKey) throw new Error('The identity issuer has no signing key.');
    const neededUntil = Math.max(key.neededUntil, payload.exp * 1000);
    await tx.update(SigningKey, key.id, { neededUntil });
    const pem = openBuffer(Buffer.from(key.sealedPrivateKey, 'base64'), sealKey).toString();
    const token = await new SignJWT(payload)
      .setProtectedHeader({ alg: ALGORITHM, typ: 'JWT', kid: key.id })
      .sign(await importPKCS8(pem, ALGORITHM));
    return { token, keyId: key.id };
  }

  /** Periodic work. An installation that has never used a key gets none. */
  async rotate(): Promise<void> {
    if ((await this.list()).length === 0) return;
    await this.addIfDue();
    await this.database.transaction(async (tx) => {
      const spent = spentAmong(await tx.find(SigningKey), this.runtime.now());
      for (const { id } of spent) await this.remove(tx, id, 'retired');
    });
  }

  /** After a leak: no overlap, so tokens that are out stop verifying. Returns how many keys went. */
  async revokeAll(): Promise<number> {
    if ((await this.list()).length === 0) return 0;
    const pair = await newPair();
    return this.database.transaction(async (tx) => {
      const keys = await tx.find(SigningKey);
      for (const { id } of keys) await this.remove(tx, id, 'revoked');
      await this.add(tx, pair, this.runtime.now());
      return keys.length;
    });
  }

  /** Requests that come at once share one new key. */
  private addIfDue(): Promise<void> {
    const work = async () => {
      if (nextKeyStart(await this.list(), this.runtime.now()) === null) return;
      const pair = await newPair();
      await this.database.transaction(async (tx) => {
        // Another server may have been quicker.
        const signsFrom = nextKeyStart(await tx.find(SigningKey), this.runtime.now());
        if (signsFrom !== null) await this.add(tx, pair, signsFrom);
      });
    };
    return (this.renewing ??= work().finally(() => (this.renewing = null)));
  }

  private async add(tx: Transaction, { id, publicKey, pem }: Pair, signsFrom: number) {
    const sealed = sealBuffer(Buffer.from(pem), await this.vault.createKey(tx, sealedKey(id)));
    const sealedPrivateKey = sealed.toString('base64');
    await tx.insert(SigningKey, { id, publicKey, sealedPrivateKey, signsFrom, neededUntil: 0 });
    await this.record(tx, 'published', { key: id, signsFrom: new Date(signsFrom).toISOString() });
  }

  private async remove(tx: Transaction, id: string, outcome: string): Promise<void> {
    await tx.delete(SigningKey, { id });
    await this.vault.destroy(tx, sealedKey(id).id);
    await this.record(tx, outcome, { key: id });
  }

  private record(tx: Transaction, outcome: string, details: object): Promise<void> {
    const entry = { action: 'identity.key', outcome, subject: {}, details } as const;
    return this.audit.record(tx, { ...SYSTEM, ...entry });
  }

  private list(): Promise<SigningKey[]> {
    return this.database.read((tx) => tx.find(SigningKey, { order: { signsFrom: 'ASC' } }));
  }
}

type Pair = Awaited<ReturnType<typeof newPair>>;

async function newPair() {
  const pair = await generateKeyPair(ALGORITHM, { extractable: true });
  const { n, e } = await exportJWK(pair.publicKey);
  if (!n || !e) throw new Error('The new key is not an RSA key.');
  const id = await calculateJwkThumbprint({ kty: 'RSA', n, e }).then(asHex);
  return { id, publicKey: { n, e }, pem: await exportPKCS8(pair.privateKey) };
}

/** The id also names an artifact, and stores take few characters. */
const asHex = (base64url: string) => Buffer.from(base64url, 'base64url').toString('hex');
