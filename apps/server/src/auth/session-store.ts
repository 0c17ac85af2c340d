import { Injectable } from '@nestjs/common';
import { Store, type SessionData } from 'express-session';
import { MoreThan } from 'typeorm';
import { sha256 } from '#core/digest';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { StoredSession } from './auth.entities.js';

/** How long someone has to come back from the forge or the provider. */
const SIGNING_IN_MS = 15 * 60_000;

export type SessionOwner = { accountId: string } | { sharedLogin: string };

declare module 'express-session' {
  interface SessionData {
    signedIn: SessionOwner & { csrfToken: string; expiresAt: number };
    /** Where to go once signed in. */
    next: string;
  }
}

type Done<T = void> = (error: unknown, result?: T) => void;

/** Keeps only a digest of each id, so that a copy of the database signs nobody in. */
@Injectable()
export class SessionStore extends Store {
  constructor(
    private readonly database: Database,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    super();
  }

  get(id: string, done: Done<SessionData | null>): void {
    const where = { digest: sha256(id), expiresAt: MoreThan(this.runtime.now()) };
    this.database
      .transaction((tx) => tx.findOneBy(StoredSession, where))
      .then((row) => done(null, row && JSON.parse(row.data)), done);
  }

  set(id: string, session: SessionData, done: Done = () => {}): void {
    const { signedIn }: Partial<SessionData> = session;
    const expiresAt = signedIn?.expiresAt ?? this.runtime.now() + SIGNING_IN_MS;
    const row = { digest: sha256(id), data: JSON.stringify(session), expiresAt };
    this.database.transaction((tx) => tx.save(StoredSession, row)).then(() => done(null), done);
  }

  destroy(id: string, done: Done = () => {}): void {
    this.database
      .transaction((tx) => tx.delete(StoredSession, { digest: sha256(id) }))
      .then(() => done(null), done);
  }
}
