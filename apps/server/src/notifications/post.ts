import { z } from 'zod';
import { codeOf } from '#core/errors';
import type { Failure } from './delivery-rules.js';

const TIMEOUT_MS = 10_000;
const GONE = 410;
const PASSING_SLACK_ERRORS =
  /^(rate_?limited|internal_error|fatal_error|service_unavailable|request_timeout)$/;

const slackReply = z.object({ ok: z.boolean(), error: z.string().max(100).default('') });

async function ignoreBody(response: Response): Promise<null> {
  await response.body?.cancel();
  return null;
}

/** One attempt. Null if it was taken. */
export async function postJson(
  url: string,
  headers: [string, string][],
  body: string,
  judgeBody: (response: Response) => Promise<Failure | null> = ignoreBody,
): Promise<Failure | null> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: [['Content-Type', 'application/json'], ...headers],
      body,
      // The headers hold secrets that are meant for this address alone.
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return await judgeBody(response);
    await ignoreBody(response);
    return {
      reason: `it answered ${response.status}`,
      final: response.status === GONE,
      retryAfterS: Number(response.headers.get('retry-after')) || 0,
    };
  } catch (error) {
    // The error's message may quote the address or a header.
    const why = error instanceof Error ? (codeOf(error.cause) ?? error.name) : 'error';
    return { reason: `it gave no usable answer (${why})` };
  }
}

/** Slack answers 200 to what it refuses, too. */
export function postToSlack(
  { apiUrl, token }: { apiUrl: string; token: string },
  message: object,
): Promise<Failure | null> {
  return postJson(
    `${apiUrl}/chat.postMessage`,
    [['Authorization', `Bearer ${token}`]],
    JSON.stringify(message),
    async (response) => {
      const { ok, error } = slackReply.parse(await response.json());
      return ok
        ? null
        : { reason: `Slack said ${error}`, final: !PASSING_SLACK_ERRORS.test(error) };
    },
  );
}
