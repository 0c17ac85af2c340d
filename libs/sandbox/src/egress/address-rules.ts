import { BlockList } from 'node:net';
import { ipv4Of, isAddress, isLoopback, type AllowedHost } from '#core/network';

/** A normalised host, and a port. */
export interface Destination {
  host: string;
  port: number;
}

function rangesOf(...ranges: string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [address = '', bits] = range.split('/');
    list.addSubnet(address, Number(bits), address.includes(':') ? 'ipv6' : 'ipv4');
  }
  return list;
}

const GUARDED = rangesOf(
  // This machine.
  '0.0.0.0/8',
  '127.0.0.0/8',
  '::/96',
  // Link-local, where most clouds hand out the machine's identity, and multicast.
  '169.254.0.0/16',
  'fe80::/10',
  '224.0.0.0/3',
  'ff00::/8',
  // The metadata services that lie elsewhere.
  '100.100.100.200/32', // Alibaba
  '168.63.129.16/32', // Azure
  '192.0.0.192/32', // Oracle
  'fd00:c1::a9fe:a9fe/128', // Oracle
  'fd00:ec2::/32', // AWS
  'fd20:ce::254/128', // Google
  'fd00:42::42/128', // Scaleway
  'fd00:a9fe:a9fe::1/128', // Akamai
);

const ENDS_IN_IPV4 = rangesOf('64:ff9b::/96', '64:ff9b:1::/48', '::ffff:0:0:0/96');
const SIX_TO_FOUR = rangesOf('2002::/16');

/** The IPv4 address to which a gateway would translate this one. */
function translated(address: string): string | null {
  const [before = [], after = []] = address.split('::').map((half) => half.match(/\w+/g) ?? []);
  const zeros = Array.from({ length: 8 - before.length - after.length }, () => '0');
  const groups = [...before, ...zeros, ...after].map((group) => parseInt(group, 16));
  if (ENDS_IN_IPV4.check(address, 'ipv6')) return ipv4Of(groups.slice(6));
  return SIX_TO_FOUR.check(address, 'ipv6') ? ipv4Of(groups.slice(1, 3)) : null;
}

/** Whether a normalised address leads to the worker's own machine or its cloud identity. */
export function isGuarded(address: string): boolean {
  if (!address.includes(':')) return GUARDED.check(address, 'ipv4');
  const ipv4 = translated(address);
  return GUARDED.check(address, 'ipv6') || (ipv4 !== null && isGuarded(ipv4));
}

/** A leading `*.` stands for one label or more, and any other `*` stays within a label. */
function matchesHost(pattern: string, host: string): boolean {
  if (pattern === '*' || pattern === host) return true;
  if (!pattern.includes('*') || isAddress(host)) return false;
  const wanted = pattern.split('.');
  const labels = host.split('.');
  const extra = labels.length - wanted.length;
  if (extra < 0 || (extra > 0 && wanted[0] !== '*')) return false;
  return wanted.every((label, index) =>
    new RegExp(`^${label.replaceAll('*', '.*')}$`).test(labels[extra + index] ?? ''),
  );
}

function hostsForPort(allow: AllowedHost[], port: number): string[] {
  return allow.filter((entry) => (entry.port ?? port) === port).map(({ host }) => host);
}

/** Decided before any look-up, since a look-up would itself carry a name out. */
export function isListed(allow: AllowedHost[], { host, port }: Destination): boolean {
  return hostsForPort(allow, port).some((pattern) => matchesHost(pattern, host));
}

/**
 * Whether a listed destination may be reached at one of its addresses. Whoever controls a name
 * chooses where it leads, so a guarded address must be listed as well, and neither by a glob.
 */
export function mayConnect(
  allow: AllowedHost[],
  { host, port }: Destination,
  address: string,
): boolean {
  if (!isGuarded(address)) return true;
  const named = hostsForPort(allow, port);
  const isLocalhost = host === 'localhost' && isLoopback(address);
  return named.includes(host) && (isLocalhost || named.includes(address));
}
