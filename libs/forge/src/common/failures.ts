import type { z } from 'zod';
import { messageOf, UnavailableError } from '#core/errors';
import { RateLimitedError } from '../budget.js';
import { ForgeRefusedError, TokenRejectedError } from '../forge.js';
import { describeMismatch } from './replies.js';

const DETAIL_LIMIT = 300;
const DEFAULT_WAIT_MS = 60_000;
/** A forge may finish a write after we have given up, and a retry has to be able to find it. */
const LATE_WRITE_MS = 30_000;

export interface FailedReply {
  status: number;
  detail: string;
  retryAfterMs?: number;
}

/** Words one account's failed requests. No cause is attached, as it may hold the token. */
export class Failures {
  constructor(
    private readonly host: string,
    private readonly token: string,
  ) {}

  noReply(request: string, error: unknown): UnavailableError {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    const timedOut = cause instanceof Error && cause.name === 'TimeoutError';
    return new UnavailableError(
      `${this.host} did not answer ${request}: ${this.clean(messageOf(cause))}`,
      timedOut && !request.startsWith('GET ') ? LATE_WRITE_MS : undefined,
    );
  }

  ofReply(request: string, { status, detail, retryAfterMs }: FailedReply): Error {
    const answered = `${this.host} answered ${status} to ${request}`;
    if (status < 400) {
      // Following it would turn a write into a read, or lead to another repository.
      const remedy = "Check the forge's address, and whether the repository was renamed.";
      return new ForgeRefusedError(`${answered}, a redirect. ${remedy}`, status);
    }
    if (status === 401) {
      const cause = 'the token is wrong, expired or revoked';
      return new TokenRejectedError(`${answered}: ${cause}. Replace it with a valid one.`);
    }
    const message = `${answered}: ${this.clean(detail)}`;
    // A limit may come with no header, and then only its words tell a 403 from a refusal.
    const isLimit =
      status === 429 || (status === 403 && /rate limit|abuse detection/i.test(detail));
    if (isLimit || retryAfterMs !== undefined)
      return new RateLimitedError(message, retryAfterMs ?? DEFAULT_WAIT_MS);
    return status >= 500 || status === 408
      ? new UnavailableError(message)
      : new ForgeRefusedError(message, status);
  }

  /** A reply of the wrong shape is most often a proxy's page or a body cut short. */
  parse<T>(request: string, schema: z.ZodType<T>, reply: unknown): T {
    const parsed = schema.safeParse(reply);
    if (parsed.success) return parsed.data;
    const mismatch = describeMismatch(parsed.error);
    throw new UnavailableError(`${this.host} gave an unreadable reply to ${request}: ${mismatch}`);
  }

  private clean(text: string): string {
    const hidden = text.replaceAll(this.token.trim(), '[token]');
    return hidden.replace(/\s+/g, ' ').trim().slice(0, DETAIL_LIMIT);
  }
}

/** Reads a `Retry-After` header, which holds seconds or a date. */
export function parseRetryAfter(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** For `catch`: turns a refusal with one of these statuses into `value`. */
export function whenRefused<const T>(statuses: number[], value: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ForgeRefusedError && statuses.includes(error.status)) return value;
    throw error;
  };
}

export function unseenTeam(owner: string, team: string): ForgeRefusedError {
  const remedy = 'Check its name, and add the bot to it.';
  return new ForgeRefusedError(`The bot cannot see the team ${owner}/${team}. ${remedy}`, 404);
}
