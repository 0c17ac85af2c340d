import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import {
  isAddress,
  MAX_LISTED_REFUSALS,
  normaliseHost,
  type AllowedHost,
  type NetworkRefusals,
  type RefusalReason,
} from '#core/network';
import pLimit from 'p-limit';
import { isGuarded, isListed, mayConnect, type Destination } from './address-rules.js';
import { isExcepted, tunnel, type UpstreamProxy } from './upstream-proxy.js';

const CONNECT_TIMEOUT_MS = 10_000;

export class RefusedError extends Error {}

export interface EgressOptions {
  allow: AllowedHost[];
  /** Planlock's own state endpoint, if the run has managed state. */
  stateUrl: string | null;
  upstream: UpstreamProxy | null;
  /** Stands in for the system's resolver. */
  resolve?: (name: string) => Promise<string[]>;
}

async function resolveName(name: string): Promise<string[]> {
  return (await lookup(name, { all: true })).map(({ address }) => address);
}

/** One run's way out: it makes the connections that the rule allows, and remembers the others. */
export class Egress {
  /** Not redacted. */
  readonly refusals: NetworkRefusals = { listed: [], unlisted: 0 };
  /** Look-ups share the process's few threads with file access, so one run gets only one. */
  private readonly inTurn = pLimit(1);

  constructor(readonly options: EgressOptions) {}

  /** `spelled` is the host as the run gave it, in which redaction can still find a secret. */
  async connect(spelled: string, port: number, ended: AbortSignal): Promise<Socket> {
    const { allow } = this.options;
    const host = normaliseHost(spelled);
    if (host === null || !isListed(allow, { host, port })) {
      throw this.refuse(`${spelled}:${port}`, 'not-listed');
    }
    const destination = { host, port };
    const addresses = (await this.addressesOf(host, ended)).filter((address) =>
      mayConnect(allow, destination, address),
    );
    let fault: unknown;
    for (const address of addresses) {
      ended.throwIfAborted();
      try {
        return await this.dial(destination, address);
      } catch (error) {
        fault = error;
      }
    }
    throw fault ?? this.refuse(`${spelled}:${port}`, 'guarded-address');
  }

  private async addressesOf(host: string, ended: AbortSignal): Promise<string[]> {
    if (isAddress(host)) return [host];
    const found = await this.inTurn(() => {
      ended.throwIfAborted();
      return (this.options.resolve ?? resolveName)(host);
    });
    // IPv4 first, because a broken IPv6 route would cost each connection a time-out.
    return found
      .flatMap((address) => normaliseHost(address) ?? [])
      .toSorted((a, b) => Number(a.includes(':')) - Number(b.includes(':')));
  }

  private async dial(destination: Destination, address: string): Promise<Socket> {
    const { upstream } = this.options;
    const { port } = destination;
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), CONNECT_TIMEOUT_MS);
    try {
      if (upstream && !isGuarded(address) && !isExcepted(upstream, destination, address)) {
        return await tunnel(upstream, address, port, patience.signal);
      }
      const socket = connect({ host: address, port, noDelay: true, signal: patience.signal });
      await once(socket, 'connect');
      return socket;
    } finally {
      clearTimeout(timer);
    }
  }

  private refuse(destination: string, reason: RefusalReason): RefusedError {
    const { listed } = this.refusals;
    const known = listed.find((one) => one.destination === destination);
    if (known) known.count++;
    else if (listed.length < MAX_LISTED_REFUSALS) listed.push({ destination, reason, count: 1 });
    else this.refusals.unlisted++;
    return new RefusedError("Refused by Planlock's network rule");
  }
}
