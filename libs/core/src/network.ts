import { UserError } from './errors.js';

export interface AllowedHost {
  /** As `normaliseHost` spells it, or a lower-case glob. */
  host: string;
  /** Null means any. */
  port: number | null;
}

/** All that a run may reach. `network: none` is an empty list. */
export interface NetworkRule {
  allow: AllowedHost[];
}

export const REFUSAL_REASONS = ['not-listed', 'guarded-address'] as const;
export type RefusalReason = (typeof REFUSAL_REASONS)[number];

export const MAX_LISTED_REFUSALS = 20;
export const MAX_DESTINATION_LENGTH = 300;

/** What a network rule kept a run from. */
export interface NetworkRefusals {
  /** The first few destinations, each as a redacted `host:port`. */
  listed: { destination: string; reason: RefusalReason; count: number }[];
  /** Attempts at further destinations. */
  unlisted: number;
}

const AUTHORITY = /^(\[[\da-f:.]+\]|[\w.*-]{1,254})(?::(\d{1,5}))?$/i;
const NAME = /^[\w*-]{1,63}(?:\.[\w*-]{1,63})*$/;

/** For a normalised host. */
export function isAddress(host: string): boolean {
  return host.includes(':') || /^[\d.]+$/.test(host);
}

/** For a normalised host. */
export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (isAddress(host) && host.startsWith('127.'));
}

/**
 * One spelling for each host: lower case, no final dot, no brackets, and IPv4 as four decimal
 * numbers, also when it comes as octal, hex or mapped into IPv6. Null if it is no host.
 */
export function normaliseHost(text: string): string | null {
  const bare = text.replace(/^\[(.*)\]$/, '$1');
  const url = `http://${bare.includes(':') ? `[${bare}]` : bare}/`;
  if (!/^[\w.:-]+$/.test(bare) || !URL.canParse(url)) return null;
  const host = new URL(url).hostname.replace(/^\[|\]$|\.$/g, '');
  const mapped = /^::ffff:(\w{1,4}):(\w{1,4})$/.exec(host);
  if (mapped) return ipv4Of(mapped.slice(1).map((group) => parseInt(group, 16)));
  return host.includes(':') || NAME.test(host) ? host : null;
}

/** From two 16-bit groups. */
export function ipv4Of(groups: number[]): string {
  return groups.flatMap((group) => [group >> 8, group & 0xff]).join('.');
}

/** Splits `host`, `host:port` or `[address]:port`, and leaves the host as it is spelled. */
export function splitAuthority(text: string): AllowedHost | null {
  const [, host, digits] = AUTHORITY.exec(text) ?? [];
  const port = digits === undefined ? null : Number(digits);
  return host === undefined || (port !== null && (port < 1 || port > 65_535))
    ? null
    : { host, port };
}

/** Throws a `UserError` that holds a predicate. */
export function parseAllowedHost(text: string): AllowedHost {
  const parts = splitAuthority(text);
  const host = parts?.host.includes('*')
    ? normaliseGlob(parts.host)
    : normaliseHost(parts?.host ?? '');
  if (parts && host !== null) return { host, port: parts.port };
  throw new UserError(
    'must be a host with an optional port, such as `*.amazonaws.com`, `db.example.com:5432` or ' +
      '`[2001:db8::1]:443`, without a scheme, a path or a range of addresses',
  );
}

function normaliseGlob(text: string): string | null {
  const glob = text.toLowerCase().replace(/\.$/, '');
  const looksLikeAddresses = glob !== '*' && /^[\d.*]+$/.test(glob);
  return NAME.test(glob) && !glob.includes('**') && !looksLikeAddresses ? glob : null;
}
