import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { BlockList, isIP, isIPv6, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { UserError } from '#core/errors';
import type { Destination } from './address-rules.js';

/** The proxy that the worker itself must go through. */
export interface UpstreamProxy {
  url: URL;
  /** The entries of `NO_PROXY`. */
  except: string[];
}

export function readUpstreamProxy(env: NodeJS.ProcessEnv): UpstreamProxy | null {
  const given = env['HTTPS_PROXY'] || env['https_proxy'];
  if (!given) return null;
  const text = given.includes('://') ? given : `http://${given}`;
  if (!/^https?:/i.test(text) || !URL.canParse(text)) {
    throw new UserError(
      "A network rule can go through the worker's HTTPS_PROXY only if that is an http:// or " +
        'https:// URL. Correct it, or unset it.',
    );
  }
  const except = (env['NO_PROXY'] || env['no_proxy'] || '').toLowerCase().match(/[^\s,]+/g) ?? [];
  return { url: new URL(text), except };
}

export function isExcepted(
  { except }: UpstreamProxy,
  { host, port }: Destination,
  address: string,
): boolean {
  return except.some((entry) => {
    if (entry === '*' || entry === address || isInRange(entry, address)) return true;
    const name = entry.replace(/^\*?\./, '');
    return [host, `${host}:${port}`].some((one) => one === name || one.endsWith(`.${name}`));
  });
}

function isInRange(range: string, address: string): boolean {
  const [, start = '', bits] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const family = isIPv6(address) ? 'ipv6' : 'ipv4';
  if (isIP(start) !== isIP(address) || Number(bits) > (isIPv6(address) ? 128 : 32)) return false;
  const list = new BlockList();
  list.addSubnet(start, Number(bits), family);
  return list.check(address, family);
}

/** Asks for the address, not the name, which the proxy might resolve to something unchecked. */
export function tunnel(
  { url }: UpstreamProxy,
  address: string,
  port: number,
  signal: AbortSignal,
): Promise<Socket> {
  const path = `${isIPv6(address) ? `[${address}]` : address}:${port}`;
  const login = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64');
  const headers = { host: path, ...(url.username && { 'proxy-authorization': `Basic ${login}` }) };
  const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
  const servername = /^\[|^[\d.]+$/.test(url.hostname) ? '' : url.hostname;
  return new Promise((resolve, reject) => {
    send(url.origin, { method: 'CONNECT', path, headers, servername, agent: false, signal })
      .on('connect', ({ statusCode }, socket, head) => {
        if (statusCode === 200) {
          socket.unshift(head);
          return resolve(socket);
        }
        socket.destroy();
        reject(new Error(`the worker's HTTPS_PROXY answered ${statusCode}`));
      })
      .on('error', reject)
      .end();
  });
}
