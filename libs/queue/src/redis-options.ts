import { isIP } from 'node:net';
import { UserError } from '#core/errors';

const ANSWER_TIMEOUT_MS = 5000;

/** Without these, a command waits for ever while Redis is down, or silent. */
const FAIL_FAST = {
  retryStrategy: () => 300,
  maxRetriesPerRequest: 1,
  connectTimeout: ANSWER_TIMEOUT_MS,
  commandTimeout: ANSWER_TIMEOUT_MS,
  socketTimeout: ANSWER_TIMEOUT_MS,
  disconnectTimeout: 100,
};

/** Bull's own reading of a URL ignores the scheme, and would send a `rediss` password in clear. */
export function redisOptions(redisUrl: string) {
  const url = URL.parse(redisUrl);
  const isValid =
    url && /^rediss?:$/.test(url.protocol) && url.hostname && /^(\/\d*)?$/.test(url.pathname);
  if (!isValid || url.search || url.hash) throw malformed();
  const host = url.hostname.replace(/^\[(.*)\]$/, '$1');
  return {
    host,
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    username: decode(url.username),
    password: decode(url.password),
    ...(url.protocol === 'rediss:' && { tls: isIP(host) ? {} : { servername: host } }),
    ...FAIL_FAST,
  };
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw malformed();
  }
}

/** Does not quote the URL, which holds a password. */
function malformed(): UserError {
  return new UserError(
    'The Redis URL is malformed. Write redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS, and percent-encode special characters in the password.',
  );
}
