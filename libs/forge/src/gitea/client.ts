import { z } from 'zod';
import type { ForgeSettings } from '#config/settings';
import { parseJson } from '#core/json';
import { type Budget, withinBudget } from '../budget.js';
import { Failures, parseRetryAfter } from '../common/failures.js';
import { checkName, splitRepo } from '../common/names.js';

const PAGE_SIZE = 50;
const errorReply = z.object({ message: z.string() });

export function pathOf(...segments: (string | number)[]): string {
  return segments.map((segment) => `/${encodeURIComponent(checkName(String(segment)))}`).join('');
}

export function repoPath(name: string, ...segments: (string | number)[]): string {
  const { owner, repo } = splitRepo(name);
  return pathOf('repos', owner, repo, ...segments);
}

/** Gitea writes an empty list as `null` here and there. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);
}

/** Gitea's JSON reader garbles a multibyte character that falls across two of its reads. */
function toAsciiJson(body: object): string {
  return JSON.stringify(body).replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export class GiteaClient {
  private readonly failures: Failures;

  constructor(
    private readonly settings: ForgeSettings,
    private readonly timeoutMs: number,
    private readonly budget?: Budget,
  ) {
    this.failures = new Failures(new URL(settings.baseUrl).hostname, settings.token);
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return (await this.send('GET', path, schema)).data;
  }

  async post<T>(path: string, body: object, schema: z.ZodType<T>): Promise<T> {
    return (await this.send('POST', path, schema, body)).data;
  }

  async change(method: 'PATCH' | 'DELETE', path: string, body?: object): Promise<void> {
    await this.send(method, path, z.unknown(), body);
  }

  /**
   * A short or empty page proves nothing: the server may cap the page size, and it takes out what
   * the bot may not see after cutting the page. `X-Total-Count` includes those hidden items.
   */
  async getPages<T>(path: string, schema: z.ZodType<T[]>, query = {}): Promise<T[]> {
    const items: T[] = [];
    let longestPage = 1;
    for (let page = 1; ; page++) {
      const search = new URLSearchParams({ ...query, limit: `${PAGE_SIZE}`, page: `${page}` });
      const { data, headers } = await this.send('GET', `${path}?${search.toString()}`, schema);
      items.push(...data);
      longestPage = Math.max(longestPage, data.length);
      const total = Number(headers.get('x-total-count')) || 0;
      if (data.length === 0 && page * longestPage >= total) return items;
    }
  }

  private send<T>(method: string, path: string, schema: z.ZodType<T>, body?: object) {
    const expense = { account: new URL(this.settings.baseUrl).hostname, limits: [], quota: null };
    return withinBudget(this.budget, expense, () => this.sendNow(method, path, schema, body));
  }

  private async sendNow<T>(method: string, path: string, schema: z.ZodType<T>, body?: object) {
    const request = `${method} ${path}`;
    const { reply, text } = await this.exchange(method, path, body).catch((error: unknown) => {
      throw this.failures.noReply(request, error);
    });
    const json = parseJson(text);
    if (!reply.ok) {
      throw this.failures.ofReply(request, {
        status: reply.status,
        detail: errorReply.safeParse(json).data?.message ?? text,
        retryAfterMs: parseRetryAfter(reply.headers.get('retry-after')),
      });
    }
    return { data: this.failures.parse(request, schema, json), headers: reply.headers };
  }

  private async exchange(method: string, path: string, body?: object) {
    const reply = await fetch(`${this.settings.baseUrl}/api/v1${path}`, {
      method,
      headers: {
        accept: 'application/json',
        authorization: `token ${this.settings.token}`,
        'content-type': 'application/json',
        'user-agent': 'planlock',
      },
      ...(body && { body: toAsciiJson(body) }),
      redirect: 'manual',
      signal: AbortSignal.timeout(this.timeoutMs),
    });
    return { reply, text: await reply.text() };
  }
}
