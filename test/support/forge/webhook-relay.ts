import { EventEmitter, once } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import { forward } from './forward.js';
import { type LoopbackServer, serve } from './loopback.js';

const ARRIVAL_TIMEOUT_MS = 60_000;

export interface Delivery {
  repo: string;
  /** The forge's own name for it, such as `push`, `pull_request` or `issue_comment`. */
  event: string;
  payload: any;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** What the target answered the last time, or why it has not. */
  status: number | 'sending' | 'held' | 'dropped' | 'unreachable';
}

export type DeliveryMatch = (delivery: Delivery) => boolean;

/** Takes every webhook from the forge, and sends it on when the test says so. Never retries. */
export class WebhookRelay {
  /** In order of arrival. */
  readonly deliveries: Delivery[] = [];
  private mode: 'sending' | 'held' | 'dropped' = 'sending';
  private target: string | null = null;
  private sending: Promise<unknown> = Promise.resolve();
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private server!: LoopbackServer;

  static async start(): Promise<WebhookRelay> {
    const relay = new WebhookRelay();
    relay.server = await serve(({ headers }, body, response) => {
      relay.receive(headers, body);
      response.end();
    });
    return relay;
  }

  get url(): string {
    return this.server.url;
  }

  /** The full URL, with `/events`. */
  sendTo(url: string | null): void {
    this.target = url;
  }

  /** Sends later deliveries on, one at a time. Those already held stay held. */
  pass(): void {
    this.mode = 'sending';
  }

  hold(): void {
    this.mode = 'held';
  }

  drop(): void {
    this.mode = 'dropped';
  }

  held(): Delivery[] {
    return this.deliveries.filter(({ status }) => status === 'held');
  }

  /** Passes again, after sending all that is held. */
  async release(): Promise<void> {
    this.pass();
    await this.replay(...this.held());
  }

  /** Sends these in the order given, whatever became of them before, and returns the answers. */
  replay(...deliveries: Delivery[]): Promise<Delivery['status'][]> {
    return Promise.all(deliveries.map((delivery) => this.enqueue(delivery)));
  }

  /** Resolves when all that is being sent has been answered. */
  async settled(): Promise<void> {
    await this.sending;
  }

  /** The first match from position `since` of `deliveries` on, once it has reached the relay. */
  async waitFor(match: DeliveryMatch, since = 0): Promise<Delivery> {
    const signal = AbortSignal.timeout(ARRIVAL_TIMEOUT_MS);
    for (;;) {
      const found = this.deliveries.slice(since).find(match);
      if (found) return found;
      await once(this.arrivals, 'delivery', { signal }).catch(() => {
        throw new Error(`The expected webhook did not come. These did: ${this.describe(since)}`);
      });
    }
  }

  close(): Promise<void> {
    return this.server.close();
  }

  private describe(since: number): string {
    const names = this.deliveries.slice(since).map(({ event, payload }) => [event, payload.action]);
    return JSON.stringify(names);
  }

  private receive(headers: IncomingHttpHeaders, body: Buffer): void {
    // A stand-in whose payloads are unlike GitHub's says in those terms what they report.
    const { event, payload } = headers['x-rig-event']
      ? JSON.parse(String(headers['x-rig-event']))
      : { event: String(headers['x-github-event']), payload: JSON.parse(body.toString()) };
    const repo = payload.repository.full_name;
    const delivery: Delivery = { repo, event, payload, headers, body, status: this.mode };
    this.deliveries.push(delivery);
    if (this.mode === 'sending') void this.enqueue(delivery);
    this.arrivals.emit('delivery');
  }

  private enqueue(delivery: Delivery): Promise<Delivery['status']> {
    delivery.status = 'sending';
    const sent = this.sending.then(async () => (delivery.status = await this.send(delivery)));
    this.sending = sent;
    return sent;
  }

  private async send({ headers, body }: Delivery): Promise<Delivery['status']> {
    if (!this.target) return 'unreachable';
    const reply = await forward(this.target, 'POST', headers, body).catch(() => null);
    return reply?.status ?? 'unreachable';
  }
}
