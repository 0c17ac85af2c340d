import { Octokit } from '@octokit/rest';
import { z } from 'zod';
import type { WriteLimit } from '#config/write-limits';
import { type Budget, withinBudget } from '../budget.js';
import { Failures } from '../common/failures.js';
import { type Quota, TokenRejectedError } from '../forge.js';
import { conditionalFetch } from './conditional-fetch.js';
import { createsContent, findRateLimitWait, readQuota } from './rate-limit.js';

const PAGE_SIZE = 100;
const NO_TOKEN = '[token]';

export type Params = Record<string, unknown>;

/** A `scope` names what a request is about: `owner` and `repo`, or `org`. */
export interface Tokens {
  get(scope: Params): Promise<string>;
  /** Present if `get` can then give another. */
  discard?(scope: Params, rejected: string): Promise<void>;
}

export function fixedToken(token: string): Tokens {
  return { get: async () => token };
}

/** How the bot's requests are counted. */
export interface Spending {
  budget: Budget | undefined;
  limits: readonly WriteLimit[];
  /** Each installation of an App has limits of its own. */
  perOwner: boolean;
}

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
  private readonly quotas = new Map<string, Quota>();
  private readonly fetch = conditionalFetch();
  private readonly octokit: Octokit;
  private readonly host: string;
  private readonly graphqlBaseUrl: string;

  constructor(
    baseUrl: string,
    private readonly tokens: Tokens | null,
    private readonly timeoutMs: number,
    private readonly spending?: Spending,
  ) {
    this.host = new URL(baseUrl).hostname;
    this.graphqlBaseUrl = apiUrlOf(baseUrl).replace(/\/v3$/, '');
    this.octokit = new Octokit({
      baseUrl: apiUrlOf(baseUrl),
      userAgent: 'planlock',
      // Octokit would print every failed request, and the caller already reports it.
      log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    });
  }

  async call<T>(route: string, params: Params, schema: z.ZodType<T>): Promise<T> {
    return (await this.send(route, params, schema)).data;
  }

  /** GraphQL answers 200 and names its errors in the body. */
  async graphql<T>(
    query: string,
    variables: Params,
    schema: z.ZodType<T>,
    scope = variables,
  ): Promise<T> {
    const request = 'POST /graphql';
    const params = { baseUrl: this.graphqlBaseUrl, query, variables };
    return this.spend(request, params, scope, async () => {
      const reply = await this.sendAsBot(request, params, graphqlReply, scope);
      const [error] = reply.data.errors;
      if (!error) return reply.failures.parse(request, schema, reply.data.data);
      const status = error.type === 'RATE_LIMITED' ? 429 : 422;
      const retryAfterMs = findRateLimitWait(status, reply.headers);
      throw reply.failures.ofReply(request, { status, detail: error.message, retryAfterMs });
    });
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

  /** For the lists that have no page numbers. Only the cursor is taken from the reply's link. */
  async getCursorPage<T>(route: string, cursor: string | undefined, item: z.ZodType<T>) {
    const { data, link } = await this.send(route, { per_page: PAGE_SIZE, cursor }, z.array(item));
    const query = /\?([^>]*)>; rel="next"/.exec(link ?? '')?.[1];
    return { items: data, next: new URLSearchParams(query).get('cursor') ?? undefined };
  }

  private send<T>(route: string, params: Params, schema: z.ZodType<T>) {
    return this.spend(route, params, params, async () => {
      const reply = await this.sendAsBot(route, params, schema, params);
      const quota = readQuota(reply.headers);
      if (quota) this.quotas.set(this.accountOf(params), quota);
      return { data: reply.data, link: reply.headers.link };
    });
  }

  private spend<T>(route: string, params: Params, scope: Params, send: () => Promise<T>) {
    const account = this.accountOf(scope);
    const limits = this.spending && createsContent(route, params) ? this.spending.limits : [];
    const quota = this.quotas.get(account) ?? null;
    return withinBudget(this.spending?.budget, { account, limits, quota }, send);
  }

  private accountOf({ owner, org }: Params): string {
    const name = this.spending?.perOwner && (owner ?? org);
    return typeof name === 'string' ? `${this.host}/${name.toLowerCase()}` : this.host;
  }

  /** GitHub has not acted on a request whose token it rejects, so even a write can be repeated. */
  private async sendAsBot<T>(route: string, params: Params, schema: z.ZodType<T>, scope: Params) {
    const { tokens } = this;
    const token = await tokens?.get(scope);
    try {
      return await this.sendWith(token, route, params, schema);
    } catch (error) {
      if (!(error instanceof TokenRejectedError && token && tokens?.discard)) throw error;
      await tokens.discard(scope, token);
      return this.sendWith(await tokens.get(scope), route, params, schema);
    }
  }

  private async sendWith<T>(
    token: string | undefined,
    route: string,
    params: Params,
    schema: z.ZodType<T>,
  ) {
    const failures = new Failures(this.host, token ?? NO_TOKEN);
    const request = route.replace(/\{(\w+)\}/g, (_, name: string) => String(params[name]));
    const signal = AbortSignal.timeout(this.timeoutMs);
    const options = { redirect: 'manual', signal, fetch: this.fetch } as const;
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const reply = await this.octokit
      .request(route, { ...params, headers, request: options })
      .catch((error: unknown) => {
        throw this.toFailure(failures, request, error);
      });
    const { status } = reply;
    this.quota = readQuota(reply.headers) ?? this.quota;
    if (status >= 300) throw failures.ofReply(request, { status, detail: '' });
    const data = failures.parse(request, schema, reply.data);
    return { data, headers: reply.headers, failures };
  }

  private toFailure(failures: Failures, request: string, error: unknown): Error {
    const failed = failedRequest.safeParse(error).data;
    if (!failed) return failures.noReply(request, causeOf(error));
    const { status, headers } = failed.response;
    this.quota = readQuota(headers) ?? this.quota;
    const retryAfterMs = findRateLimitWait(status, headers);
    return failures.ofReply(request, { status, detail: failed.message, retryAfterMs });
  }
}

/** Octokit wraps what `fetch` threw. */
function causeOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? error.cause : error;
}

function ignore(): void {}
