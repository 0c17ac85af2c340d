import * as gitbeaker from '@gitbeaker/core';
import { createRequesterFn, type RequestOptions } from '@gitbeaker/requester-utils';
import { z } from 'zod';
import { UnavailableError } from '#core/errors';
import { parseJson } from '#core/json';
import { type Budget, withinBudget } from '../budget.js';
import { Failures, parseRetryAfter } from '../common/failures.js';
import { ForgeRefusedError, type Quota } from '../forge.js';

export const ALL_PAGES = { perPage: 100 };

/** GitLab.com's. Any other GitLab has its own, and says so when it is reached. */
const NOTE_LIMITS = [{ count: 60, perMs: 60_000 }];

const anyObject = z.record(z.string(), z.unknown());
const anyBody = anyObject.or(z.array(anyObject));
const count = z.string().regex(/^\d+$/).transform(Number);
const quotaHeaders = z
  .object({ 'ratelimit-limit': count, 'ratelimit-remaining': count, 'ratelimit-reset': count })
  .transform((headers): Quota => ({
    limit: headers['ratelimit-limit'],
    remaining: headers['ratelimit-remaining'],
    resetsAt: headers['ratelimit-reset'] * 1000,
  }));

/** Gitbeaker has this resource, but does not export it. */
class MergeRequestStateEvents extends gitbeaker.IssueStateEvents {
  protected override resource2Type = 'merge_requests';
}

type Account = { baseUrl: string; token: string };

function resourcesOf(
  { baseUrl, token }: Account,
  requesterFn: ReturnType<typeof createRequesterFn>,
) {
  // GitLab takes access tokens as bearer tokens too.
  const options = {
    host: baseUrl,
    oauthToken: token,
    requesterFn,
    queryTimeout: null,
    rateLimits: {},
  };
  return {
    approvals: new gitbeaker.MergeRequestApprovals(options),
    branches: new gitbeaker.Branches(options),
    commits: new gitbeaker.Commits(options),
    emoji: new gitbeaker.MergeRequestNoteAwardEmojis(options),
    groupHooks: new gitbeaker.GroupHooks(options),
    groupMembers: new gitbeaker.GroupMembers(options),
    groups: new gitbeaker.Groups(options),
    issues: new gitbeaker.Issues(options),
    members: new gitbeaker.ProjectMembers(options),
    mergeRequests: new gitbeaker.MergeRequests(options),
    mergeTrains: new gitbeaker.MergeTrains(options),
    notes: new gitbeaker.MergeRequestNotes(options),
    pipelines: new gitbeaker.Pipelines(options),
    projectHooks: new gitbeaker.ProjectHooks(options),
    projects: new gitbeaker.Projects(options),
    protectedBranches: new gitbeaker.ProtectedBranches(options),
    stateEvents: new MergeRequestStateEvents(options),
    tokens: new gitbeaker.PersonalAccessTokens(options),
    users: new gitbeaker.Users(options),
  };
}

/**
 * Gitbeaker builds the requests and follows the pages. The transport is ours, because its own
 * repeats a write after a 502 and follows redirects.
 */
export class GitlabClient {
  quota: Quota | null = null;
  private readonly failures: Failures;
  private readonly api: ReturnType<typeof resourcesOf>;

  constructor(
    account: Account,
    private readonly timeoutMs: number,
    private readonly budget?: Budget,
  ) {
    this.failures = new Failures(new URL(account.baseUrl).hostname, account.token);
    const requester = createRequesterFn(
      async (_resource, options) => options,
      (endpoint, options) => this.send(endpoint, options ?? {}),
    );
    this.api = resourcesOf(account, requester);
  }

  /** `what` follows "a request for" in the message about an unreadable reply. */
  async call<T>(
    what: string,
    schema: z.ZodType<T>,
    request: (api: GitlabClient['api']) => Promise<unknown>,
  ): Promise<T> {
    const reply = await request(this.api).catch((error: unknown) => {
      if (error instanceof UnavailableError || error instanceof ForgeRefusedError) throw error;
      // Gitbeaker trips over a later page that is not a list.
      throw this.failures.noReply(`a request for ${what}`, error);
    });
    return this.failures.parse(`a request for ${what}`, schema, reply);
  }

  private send(endpoint: string, options: RequestOptions) {
    const url = new URL(`${options.prefixUrl?.replace(/\/$/, '')}/${endpoint}`);
    url.search = options.searchParams ?? '';
    const account = url.hostname;
    const createsNote = options.method === 'POST' && url.pathname.endsWith('/notes');
    const limits = createsNote && account === 'gitlab.com' ? NOTE_LIMITS : [];
    const expense = { account, limits, quota: this.quota };
    return withinBudget(this.budget, expense, () => this.sendNow(url, options));
  }

  private async sendNow(url: URL, options: RequestOptions) {
    const request = `${options.method} ${url.pathname}`;
    const { reply, text } = await this.exchange(url, options).catch((error: unknown) => {
      throw this.failures.noReply(request, error);
    });
    const headers = Object.fromEntries(reply.headers);
    this.quota = quotaHeaders.safeParse(headers).data ?? this.quota;
    if (!reply.ok) {
      throw this.failures.ofReply(request, {
        status: reply.status,
        detail: z.object({ message: z.string() }).safeParse(parseJson(text)).data?.message ?? text,
        retryAfterMs: parseRetryAfter(headers['retry-after']),
      });
    }
    return { body: anyBody.safeParse(parseJson(text)).data, headers, status: reply.status };
  }

  private async exchange(url: URL, { method, headers, body }: RequestOptions) {
    const reply = await fetch(url, {
      method,
      headers: { ...headers, accept: 'application/json', 'user-agent': 'planlock' },
      ...(body && { body }),
      redirect: 'manual',
      signal: AbortSignal.timeout(this.timeoutMs),
    });
    return { reply, text: await reply.text() };
  }
}
