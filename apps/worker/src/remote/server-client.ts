import { Readable } from 'node:stream';
import { z } from 'zod';
import { codeOf, messageOf, UnavailableError, UserError } from '#core/errors';
import { parseJson } from '#core/json';
import { LeaseLostError, TooLargeError } from '#core/run-gateway';
import { LEASE_HEADER, STATUS_OF } from '#core/worker-protocol';

export interface Call {
  method?: 'GET' | 'POST' | 'PUT' | 'DELETE';
  leaseToken?: string;
  /** A stream is sent as it is, anything else as JSON. */
  body?: object;
  /** For the whole exchange. Without it, only five minutes of silence end one. */
  timeoutMs?: number;
}

const refusal = z.object({ message: z.string() });

/** Requests to whichever server answers at `url`. Throws `UnavailableError` if one is worth repeating. */
export class ServerClient {
  constructor(
    readonly url: string,
    private readonly token: string,
  ) {}

  async send(path: string, call: Call): Promise<void> {
    await this.text(await this.request(path, call));
  }

  async ask<T>(path: string, call: Call, answer: z.ZodType<T>): Promise<T> {
    const parsed = parse(answer, await this.text(await this.request(path, call)));
    if (parsed !== undefined) return parsed;
    throw new UserError(`${this.url} does not answer like Planlock. Correct --server-url.`);
  }

  async download(path: string, call: Call): Promise<Readable> {
    const { body } = await this.request(path, { ...call, method: 'GET' });
    const outage = (error: unknown) => this.outage(error);
    async function* chunks() {
      try {
        yield* body ?? [];
      } catch (error) {
        throw outage(error);
      }
    }
    return Readable.from(chunks(), { objectMode: false });
  }

  private async request(path: string, call: Call): Promise<Response> {
    const { method = 'POST', leaseToken, body, timeoutMs } = call;
    const response = await fetch(`${this.url}/${path}`, {
      method,
      headers: {
        authorization: `Bearer ${this.token}`,
        ...(leaseToken !== undefined && { [LEASE_HEADER]: leaseToken }),
      },
      body: body instanceof Readable ? body : body && JSON.stringify(body),
      duplex: 'half',
      // Also keeps fetch from holding a copy of a streamed body.
      redirect: 'error',
      signal: timeoutMs === undefined ? null : AbortSignal.timeout(timeoutMs),
    }).catch((error: unknown) => {
      throw this.outage(error);
    });
    if (response.ok) return response;

    const { status } = response;
    const said = parse(refusal, await this.text(response))?.message;
    if (status === STATUS_OF.leaseLost && said !== undefined) throw new LeaseLostError(said);
    if (status === 413) {
      throw new TooLargeError(
        `${this.url} answered 413. Let the proxy in front of it pass large bodies.`,
      );
    }
    if (status >= 500 || status === 408 || status === 429) {
      throw new UnavailableError(`${this.url} answered ${status}. ${said ?? ''}`.trim());
    }
    throw new UserError(
      status === 404 || said === undefined
        ? `${this.url} answered ${status}. Check --server-url, and that a proxy in between passes /internal.`
        : said,
    );
  }

  private text(response: Response): Promise<string> {
    return response.text().catch((error: unknown) => {
      throw this.outage(error);
    });
  }

  private outage(error: unknown): UnavailableError {
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    return new UnavailableError(`Cannot reach ${this.url} (${codeOf(cause) ?? messageOf(cause)}).`);
  }
}

function parse<T>(schema: z.ZodType<T>, text: string): T | undefined {
  return schema.safeParse(parseJson(text)).data;
}
