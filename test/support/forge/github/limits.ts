import { sha256 } from '#core/digest';
import type { ApiCall, Front, Reply } from '../fault-proxy.js';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const REQUESTS_AN_HOUR = 5000;

/** The rate limits and conditional reads of github.com, for one account, on the test's clock. */
export class GithubLimits implements Front {
  /** The requests that broke a limit. */
  readonly refused: string[] = [];
  /** The requests that count against the hourly limit. */
  readonly counted: { at: number; write: boolean }[] = [];
  private readonly points: { at: number; endpoint: string }[] = [];

  constructor(private readonly now: () => number) {}

  async answer(call: ApiCall, etag: string | undefined, forward: () => Promise<Reply>) {
    const at = this.now();
    const write = call.path.endsWith('/graphql')
      ? call.body.includes('mutation')
      : call.method !== 'GET';
    const endpoint = `${call.method} ${call.path.split('?')[0]}`;
    const refusal = this.refusalOf(endpoint, write);
    if (refusal) {
      this.refused.push(endpoint);
      const headers = { ...this.quota(), 'content-type': 'application/json' };
      return { status: 403, headers, body: JSON.stringify({ message: refusal }) };
    }
    for (let point = 0; point < (write ? 5 : 1); point++) this.points.push({ at, endpoint });
    if (write) this.counted.push({ at, write });

    const reply = await forward();
    // Of the body alone, so a page that has gained a successor looks unchanged.
    const tag = call.method === 'GET' && reply.status === 200 && `W/"${sha256(reply.body)}"`;
    if (tag === etag) return { status: 304, headers: { ...this.quota(), etag }, body: '' };
    if (!write) this.counted.push({ at, write });
    return { ...reply, headers: { ...reply.headers, ...this.quota(), ...(tag && { etag: tag }) } };
  }

  private refusalOf(endpoint: string, write: boolean): string | null {
    if (this.within(HOUR_MS, this.counted).length >= REQUESTS_AN_HOUR)
      return 'API rate limit exceeded';
    const writes = this.counted.filter((request) => request.write);
    const points = this.within(MINUTE_MS, this.points).filter((one) => one.endpoint === endpoint);
    const writesTooMuch =
      this.within(MINUTE_MS, writes).length >= 80 || this.within(HOUR_MS, writes).length >= 500;
    return points.length >= 900 || (write && writesTooMuch)
      ? 'You have exceeded a secondary rate limit'
      : null;
  }

  private quota() {
    const used = this.within(HOUR_MS, this.counted);
    return {
      date: new Date(this.now()).toUTCString(),
      'x-ratelimit-limit': String(REQUESTS_AN_HOUR),
      'x-ratelimit-remaining': String(REQUESTS_AN_HOUR - used.length),
      'x-ratelimit-reset': String(Math.ceil(((used[0]?.at ?? this.now()) + HOUR_MS) / 1000)),
    };
  }

  private within<T extends { at: number }>(spanMs: number, items: T[]): T[] {
    const since = this.now() - spanMs;
    return items.filter(({ at }) => at > since);
  }
}
