import { Octokit } from '@octokit/rest';
import { z } from 'zod';
import type { ForgeSettings } from '#config/settings';
import { Failures } from '../common/failures.js';
import type { Quota } from '../forge.js';
import { findRateLimitWait, readQuota } from './rate-limit.js';

const PAGE_SIZE = 100;

type Params = Record<string, unknown>;

const failedRequest = z.object({
  message: z.string(),
  response: z.object({ status: z.number(), headers: z.record(z.string(), z.string()) }),
});

const graphqlReply = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).default([]),
});

export function apiUrlOf(baseUrl: string): string {
  return new URL(baseUrl).host === 'github.com' ? 'https://api.github.com' : `${baseUrl}/api/v3`;
}

/** A `route` is one of Octokit's, such as `GET /repos/{owner}/{repo}`. */
export class GithubClient {
  quota: Quota | null = null;
  private readonly octokit: Octokit;
  private readonly failures: Failures;
  private readonly graphqlBaseUrl: string;

  constructor(
    settings: ForgeSettings,
    private readonly timeoutMs: number,
  ) {
    this.failures = new Failures(new URL(settings.baseUrl).hostname, settings.token);
    this.graphqlBaseUrl = apiUrlOf(settings.baseUrl).replace(/\/v3$/, '');
    this.octokit = new Octokit({
      auth: settings.token,
      baseUrl: apiUrlOf(settings.baseUrl),
      userAgent: 'planlock',
      // Octokit would print every failed request, and the caller already reports it.
      log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    });
  }

  async call<T>(route: string, params: Params, schema: z.ZodType<T>): Promise<T> {
    return (await this.send(route, params, schema)).data;
  }

  /** GraphQL answers 200 and names its errors in the body. */
  async graphql<T>(query: string, variables: object, schema: z.ZodType<T>): Promise<T> {
    const request = 'POST /graphql';
    const params = { baseUrl: this.graphqlBaseUrl, query, variables };
    const { data, errors } = await this.call(request, params, graphqlReply);
    const [error] = errors;
    if (!error) return this.failures.parse(request, schema, data);
    const status = error.type === 'RATE_LIMITED' ? 429 : 422;
    throw this.failures.ofReply(request, { status, detail: error.message });
  }

  /** Counts the pages itself, so that the token never follows an address found in a reply. */
  async getPages<T>(route: string, params: Params, item: z.ZodType<T>): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; ; page++) {
      const reply = await this.send(route, { ...params, per_page: PAGE_SIZE, page }, z.array(item));
      items.push(...reply.data);
      if (!reply.link?.includes('rel="next"')) return items;
    }
  }

  private async send<T>(route: string, params: Params, schema: z.ZodType<T>) {
    const request = route.replace(/\{(\w+)\}/g, (_, name: string) => String(params[name]));
    const options = { redirect: 'manual', signal: AbortSignal.timeout(this.timeoutMs) } as const;
    const reply = await this.octokit
      .request(route, { ...params, request: options })
      .catch((error: unknown) => {
        throw this.toFailure(request, error);
      });
    const { status } = reply;
    this.quota = readQuota(reply.headers) ?? this.quota;
    if (status >= 300) throw this.failures.ofReply(request, { status, detail: '' });
    return { data: this.failures.parse(request, schema, reply.data), link: reply.headers.link };
  }

  private toFailure(request: string, error: unknown): Error {
    const failed = failedRequest.safeParse(error).data;
    if (!failed) return this.failures.noReply(request, causeOf(error));
    const { status, headers } = failed.response;
    this.quota = readQuota(headers) ?? this.quota;
    const retryAfterMs = findRateLimitWait(status, headers, failed.message);
    return this.failures.ofReply(request, { status, detail: failed.message, retryAfterMs });
  }
}

/** Octokit wraps what `fetch` threw. */
function causeOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? error.cause : error;
}

function ignore(): void {}
