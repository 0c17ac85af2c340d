import { isAddress, isLoopback, type AllowedHost } from '#core/network';
import type { Destination } from './address-rules.js';

const FIRST_PROXY_PORT = 3128;
const PROXY_VARIABLE = /^(?:https?|all|no)_proxy$/i;

/** A socket that listens in a run's network namespace. */
export interface Listener {
  host: string;
  port: number;
  /** Null for the proxy. */
  forwardsTo: Destination | null;
}

export interface InsideNetwork {
  listeners: Listener[];
  proxyUrl: string;
  /** The text of `/etc/hosts`. */
  hostsFile: string;
}

/** Each exact `name:port` gets a listener too, for programs that know no proxy. */
export function layOutNetwork(allow: AllowedHost[]): InsideNetwork {
  const exact = allow.flatMap(({ host, port }) =>
    port === null || host.includes('*') ? [] : [{ host, port }],
  );
  const names = [...new Set(exact.map(({ host }) => host))].filter(
    (host) => !isAddress(host) && host !== 'localhost',
  );
  const standIns = new Map(
    names.map((name, index) => [name, `127.77.${index >> 8}.${index & 0xff}`]),
  ).set('localhost', '127.0.0.1');

  const forwards = new Map<string, Listener>();
  for (const destination of exact) {
    const { host: name, port } = destination;
    const host = standIns.get(name) ?? (isLoopback(name) ? name : null);
    if (host !== null) forwards.set(`${host} ${port}`, { host, port, forwardsTo: destination });
  }
  let port = FIRST_PROXY_PORT;
  while (forwards.has(`127.0.0.1 ${port}`)) port++;
  return {
    listeners: [{ host: '127.0.0.1', port, forwardsTo: null }, ...forwards.values()],
    proxyUrl: `http://127.0.0.1:${port}`,
    hostsFile: Array.from(standIns, ([name, address]) => `${address} ${name}\n`).join(''),
  };
}

/** The proxy's own port stands in for the state endpoint, since engines skip a proxy for loopback. */
export function insideEnvironment(
  env: Record<string, string>,
  proxyUrl: string,
  stateUrl: string | null,
): Record<string, string> {
  const kept = Object.entries(env)
    .filter(([name]) => !PROXY_VARIABLE.test(name))
    .map(([name, value]): [string, string] => [
      name,
      value === stateUrl ? proxyUrl + new URL(stateUrl).pathname : value,
    ]);
  return {
    ...Object.fromEntries(kept),
    HTTP_PROXY: proxyUrl,
    HTTPS_PROXY: proxyUrl,
    http_proxy: proxyUrl,
    https_proxy: proxyUrl,
  };
}
