import { readFile } from 'node:fs/promises';
import type { Server } from 'node:net';
import { createSecureContext, Server as TlsServer } from 'node:tls';
import type { Logger } from 'pino';
import type { HttpSettings } from '#config/http-settings';
import { codeOf } from '#core/errors';

const LOOK_EVERY_MS = 30_000;

type Files = NonNullable<HttpSettings['tls']>;

export async function readCertificate({ certFile, keyFile }: Files) {
  return { cert: await readFile(certFile, 'utf8'), key: await readFile(keyFile, 'utf8') };
}

/** Serves a renewed certificate without a restart, and keeps the old one while the new is broken. */
export function followCertificate(
  server: Server,
  files: Files,
  logger: Pick<Logger, 'warn'>,
  everyMs = LOOK_EVERY_MS,
): void {
  if (!(server instanceof TlsServer)) throw new Error('The server does not speak TLS.');
  let served: string | null = null;
  const look = async () => {
    const pair = await readCertificate(files);
    if (pair.cert === served) return;
    // Node takes an empty text for none given.
    createSecureContext({ cert: pair.cert || '\n', key: pair.key || '\n' });
    server.setSecureContext(pair);
    served = pair.cert;
  };
  const warn = (error: unknown) =>
    logger.warn(
      `Keeping the old certificate, as ${files.certFile} and its key cannot be used (${codeOf(error)}).`,
    );
  const timer = setInterval(() => void look().catch(warn), everyMs).unref();
  server.once('close', () => clearInterval(timer));
}
