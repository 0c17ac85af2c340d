import { messageOf, UserError } from '#core/errors';
import { failure, splitRemedy, unchecked } from './finding.js';
import type { Finding, Topic, Verdict } from './finding.js';

class OutOfTime extends Error {}

/** Something that the check rests on is missing, and is reported where it belongs. */
export class CannotCheck extends Error {}

export async function within<T>(timeoutMs: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    const error = new OutOfTime(`There was no answer within ${timeoutMs / 1000}s.`);
    timer = setTimeout(() => reject(error), timeoutMs);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

export function verdictOfError(error: unknown, remedyIfDown?: string): Verdict {
  const text = messageOf(error);
  if (error instanceof CannotCheck) return unchecked(text);
  if (error instanceof UserError) return failure(...splitRemedy(text, 'Correct that setting.'));
  if (remedyIfDown !== undefined) return failure(text, remedyIfDown);
  return unchecked(text, error instanceof OutOfTime ? 'Give a longer --check-timeout.' : null);
}

export interface CheckOptions extends Topic {
  timeoutMs: number;
  /** Given where the server cannot work without an answer, which makes any error a failure. */
  remedyIfDown?: string;
}

/** Never rejects, and never outlasts its time. */
export async function runCheck(
  { check, subject, timeoutMs, remedyIfDown }: CheckOptions,
  work: () => Promise<Verdict[]>,
): Promise<Finding[]> {
  const verdicts = await within(timeoutMs, Promise.resolve().then(work)).catch((error: unknown) => [
    verdictOfError(error, remedyIfDown),
  ]);
  return verdicts.map((verdict) => ({ check, subject, ...verdict }));
}
