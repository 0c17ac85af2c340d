import { HttpException, HttpStatus, Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { RateLimiterMemory } from 'rate-limiter-flexible';

const FAILURES = { points: 10, duration: 300 };
const REDIRECTS = { points: 120, duration: 60 };

class TooManyAttemptsException extends HttpException {
  constructor(readonly retryAfterMs: number) {
    const wait = Math.ceil(retryAfterMs / 1000);
    super(`Too many attempts. Try again in ${wait} seconds.`, HttpStatus.TOO_MANY_REQUESTS);
  }
}

/** Counts by the client's address. */
@Injectable()
export class Throttle {
  private readonly failures = new RateLimiterMemory(FAILURES);
  private readonly redirects = new RateLimiterMemory(REDIRECTS);

  /** Past the limit a right guess is refused too, or guessing would simply go on. */
  async guess(request: Request, secret: string, isRight: boolean): Promise<boolean> {
    const key = `${secret} ${request.ip}`;
    const used = await (isRight ? this.failures.get(key) : this.failures.penalty(key));
    const earlierFailures = (used?.consumedPoints ?? 0) - (isRight ? 0 : 1);
    if (used && used.msBeforeNext > 0 && earlierFailures >= FAILURES.points) {
      throw new TooManyAttemptsException(used.msBeforeNext);
    }
    return isRight;
  }

  async redirect(request: Request): Promise<void> {
    const used = await this.redirects.penalty(String(request.ip));
    if (used.consumedPoints > REDIRECTS.points) {
      throw new TooManyAttemptsException(used.msBeforeNext);
    }
  }
}
