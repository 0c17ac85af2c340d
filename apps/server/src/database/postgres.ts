import { QueryRunnerAlreadyReleasedError, type EntityManager } from 'typeorm';
import { codeOf, messageOf, UnavailableError } from '#core/errors';

/** Advisory locks belong to one database, so any number will do. */
const TURN_LOCK = 0x706c616e;
/** PostgreSQL ends the turn of a server that is paused or cut off, so that the others go on. */
const LONGEST_SILENCE = '10s';

export const POOL_OPTIONS = {
  max: 8,
  connectionTimeoutMillis: 5000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
};

/** Waits until no other server is in a transaction. The turn ends with this one. */
export async function takeTurn(tx: Pick<EntityManager, 'query'>): Promise<void> {
  await tx.query(
    `SELECT set_config('idle_in_transaction_session_timeout', '${LONGEST_SILENCE}', true),
            pg_advisory_xact_lock(${TURN_LOCK})`,
  );
}

/** Lost connections, shutdown and start-up, exhausted resources, a standby, a turn taken away. */
const OUTAGE_CODE =
  /^(?:08|53|57P0[123]|25006|25P03|E(?:CONN|PIPE|TIMEDOUT|HOST|NET|AI_|NOTFOUND))/;
/** The driver gives these no code. */
const OUTAGE_MESSAGE = /^Connection terminated|not queryable|timeout exceeded when trying/;

export function isOutage(error: unknown): boolean {
  return (
    error instanceof QueryRunnerAlreadyReleasedError ||
    OUTAGE_CODE.test(codeOf(error) ?? '') ||
    OUTAGE_MESSAGE.test(messageOf(error))
  );
}

export function asOutage(error: unknown): never {
  if (!isOutage(error)) throw error;
  throw new UnavailableError(`The database does not answer (${codeOf(error) ?? 'cut off'}).`);
}

/** Without the user and the password. */
export function describeUrl(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname}`;
}
