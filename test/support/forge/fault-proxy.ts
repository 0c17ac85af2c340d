import type { OutgoingHttpHeaders } from 'node:http';
import { forward } from './forward.js';
import { type LoopbackServer, sendJson, serve } from './loopback.js';

export interface ApiCall {
  method: string;
  /** With the query. */
  path: string;
  body: string;
}

/** Left empty, it matches every API call. Git's requests match only a `path` that picks them. */
export interface CallMatch {
  method?: string;
  path?: RegExp;
  body?: RegExp;
}

export interface Fault extends CallMatch {
  /** One by default. `Infinity` lasts until `clear`. */
  times?: number;
  /** 502 by default. `reset` cuts the connection instead of answering. */
  status?: number | 'reset';
  retryAfterSeconds?: number;
  headers?: Record<string, string>;
  message?: string;
  /** The answer has no body. */
  empty?: boolean;
  /** The forge carries the call out, and only its answer is lost. */
  afterEffect?: boolean;
}

export interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  body: Buffer | string;
}

/** What a hosted forge puts in front of its API. `etag` is the version that the caller has. */
export interface Front {
  answer(call: ApiCall, etag: string | undefined, forward: () => Promise<Reply>): Promise<Reply>;
}

/** Stands between the bot and the forge. The rig's users do not go through it. */
export class FaultProxy {
  readonly calls: ApiCall[] = [];
  front: Front | null = null;
  private readonly writes = new Map<string, number>();
  private faults: { fault: Fault; hits: number }[] = [];
  private stalls: { match: CallMatch; taken: boolean; wait(): Promise<void>; release(): void }[] =
    [];
  private server!: LoopbackServer;

  static async start(forgeUrl: string): Promise<FaultProxy> {
    const proxy = new FaultProxy();
    proxy.server = await serve(async ({ method = 'GET', url = '/', headers }, body, response) => {
      const call = { method, path: url, body: body.toString() };
      if (isApi(call)) proxy.calls.push(call);
      await proxy.takeStall(call);
      const fault = proxy.takeFault(call);
      if (!fault || fault.afterEffect) {
        const pass = () => forward(forgeUrl + url, method, headers, body);
        const front = isApi(call) ? proxy.front : null;
        const reply = await (front?.answer(call, headers['if-none-match'], pass) ?? pass());
        if (method !== 'GET') proxy.countWrite(url);
        if (!fault) return response.writeHead(reply.status, reply.headers).end(reply.body);
      }
      const { status = 502, message = 'Injected fault', retryAfterSeconds } = fault;
      if (status === 'reset') return response.destroy();
      if (fault.empty)
        return response.writeHead(status, { 'content-type': 'application/json' }).end();
      const wait = retryAfterSeconds === undefined ? {} : { 'retry-after': retryAfterSeconds };
      return sendJson(response, status, { message }, { ...wait, ...fault.headers });
    });
    return proxy;
  }

  get url(): string {
    return this.server.url;
  }

  /** How many of the bot's writes to a repository the forge has carried out. */
  writesTo(repo: string): number {
    return this.writes.get(repo) ?? 0;
  }

  /** Fails the next matching calls. `hits` counts those failed so far. */
  fail(fault: Fault = {}): { readonly hits: number } {
    const entry = { fault, hits: 0 };
    this.faults.push(entry);
    return entry;
  }

  /** Keeps the next matching call from the forge until `release`. */
  stall(match: CallMatch = {}): { reached: Promise<void>; release(): void } {
    let arrive!: () => void;
    let release!: () => void;
    const reached = new Promise<void>((resolve) => (arrive = resolve));
    const released = new Promise<void>((resolve) => (release = resolve));
    const wait = () => {
      arrive();
      return released;
    };
    this.stalls.push({ match, taken: false, wait, release });
    return { reached, release };
  }

  /** Ends all faults and stalls, takes the front away, and forgets the calls. */
  clear(): void {
    for (const stall of this.stalls) stall.release();
    this.front = null;
    this.faults = [];
    this.stalls = [];
    this.calls.length = 0;
  }

  close(): Promise<void> {
    return this.server.close();
  }

  private countWrite(path: string): void {
    const repo = /(?<=\/repos\/)[^/]+\/[^/]+|(?<=\/v4\/projects\/)[^/]+/
      .exec(path)?.[0]
      .replaceAll('%2F', '/');
    if (repo) this.writes.set(repo, this.writesTo(repo) + 1);
  }

  private async takeStall(call: ApiCall): Promise<void> {
    const stall = this.stalls.find(({ match, taken }) => !taken && matches(match, call));
    if (!stall) return;
    stall.taken = true;
    await stall.wait();
  }

  private takeFault(call: ApiCall): Fault | undefined {
    const entry = this.faults.find(
      ({ fault, hits }) => hits < (fault.times ?? 1) && matches(fault, call),
    );
    if (entry) entry.hits++;
    return entry?.fault;
  }
}

function isApi(call: ApiCall): boolean {
  return call.path.startsWith('/api/');
}

export function matches({ method, path, body }: CallMatch, call: ApiCall): boolean {
  return (
    (!method || method === call.method) &&
    (path ? path.test(call.path) : isApi(call)) &&
    (!body || body.test(call.body))
  );
}
