import { Injectable } from '@nestjs/common';
import type { Request, RequestHandler, Response } from 'express';
import session from 'express-session';
import { basePathOf } from '../common/base-path.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { newToken } from '../common/tokens.js';
import { Installation } from '../vault/installation.js';
import { SessionStore, type SessionOwner } from './session-store.js';

const settle = (work: (done: (error?: unknown) => void) => unknown) =>
  new Promise<void>((resolve, reject) => {
    work((error) => (error ? reject(error) : resolve()));
  });

@Injectable()
export class SessionCookies {
  private readonly name: string;
  private readonly options: { path: string; secure: boolean; httpOnly: true; sameSite: 'lax' };
  private readonly middleware: RequestHandler;

  constructor(
    store: SessionStore,
    installation: Installation,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    const { publicUrl, signIn } = runtime.settings;
    const path = basePathOf(publicUrl) || '/';
    const secure = publicUrl?.startsWith('https:') ?? false;
    // `__Host-` keeps a neighbouring subdomain from planting a session, but only fits the root.
    const securePrefix = path === '/' ? '__Host-' : '__Secure-';
    this.name = `${secure ? securePrefix : ''}planlock_session`;
    // Not `strict`: the cookie must come along from the forge, and from links on a pull.
    this.options = { path, secure, httpOnly: true, sameSite: 'lax' };
    this.middleware = session({
      name: this.name,
      cookie: { ...this.options, maxAge: signIn.sessionTtlMs },
      genid: newToken,
      secret: installation.keyedDigest('session-cookie'),
      store,
      resave: false,
      saveUninitialized: false,
    });
  }

  /** Fills `request.session`. */
  load(request: Request, response: Response): Promise<void> {
    // TLS ends at a proxy, and `--atlantis-url` says so whatever headers that proxy sends.
    Object.defineProperty(request, 'secure', { value: this.options.secure });
    return settle((done) => this.middleware(request, response, done));
  }

  /** Under a new id, so that one known before signing in is worth nothing. */
  async start(request: Request, owner: SessionOwner): Promise<void> {
    const { settings, now } = this.runtime;
    await settle((done) => request.session.regenerate(done));
    const expiresAt = now() + settings.signIn.sessionTtlMs;
    request.session.signedIn = { ...owner, csrfToken: newToken(), expiresAt };
    await settle((done) => request.session.save(done));
  }

  async end(request: Request, response: Response): Promise<void> {
    await settle((done) => request.session.destroy(done));
    response.clearCookie(this.name, this.options);
  }
}
