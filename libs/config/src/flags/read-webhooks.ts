import { unescape } from 'node:querystring';
import { UserError } from '#core/errors';
import type { Destination, OutgoingWebhook } from '../http-settings.js';
import { compileProgram } from '../pattern.js';
import type { Pattern } from '../settings.js';
import type { YamlValue } from '../yaml/yaml-value.js';
import type { FlagValues } from './flag-values.js';

const KEYS = [
  'event',
  'kind',
  'url',
  'secret',
  'channel',
  'workspace-regex',
  'branch-regex',
] as const;
const OWN_HEADERS =
  /^(content-(type|length)|host|connection|transfer-encoding|webhook-(id|timestamp|signature))$/i;
const SHORTEST_KEY = 24;
const SECRET_FORM = `must be \`whsec_\` and at least ${SHORTEST_KEY} bytes in base64. Make those with \`openssl rand -base64 32\`.`;

type Field = (key: (typeof KEYS)[number]) => YamlValue;

function signingKeyOf(secret: string): Buffer | undefined {
  const [, base64 = ''] = /^(?:whsec_)?([A-Za-z\d+/]+={0,2})$/.exec(secret.trim()) ?? [];
  const key = Buffer.from(base64, 'base64');
  return key.length >= SHORTEST_KEY ? key : undefined;
}

function parsePattern(source: string): Pattern {
  const program = compileProgram(source);
  return { source, test: (text) => program.test(text) };
}

/** A receiver's URL often holds its secret, so no message shows it. */
function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new UserError('must be a URL that starts with `https://` or `http://`');
}

function readHeaders(values: FlagValues): [string, string][] {
  const entries = [...(values.yaml('webhook-http-headers')?.entries() ?? [])];
  return entries.flatMap(([name, value]) => {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) value.refuse('is not a valid name for a header');
    if (OWN_HEADERS.test(name)) value.refuse('is a header that Planlock sets. Remove it');
    const read = (item: YamlValue) =>
      item.checked((text) => (/^[\t -~]*$/.test(text) ? null : 'must be one line of ASCII'));
    const texts = value.shape === 'list' ? (value.list(read) ?? []) : [read(value) ?? ''];
    return texts.map((text): [string, string] => [name, text]);
  });
}

function readSigningKeys(values: FlagValues): Buffer[] {
  return values.list('webhook-signing-secret').flatMap((secret) => {
    const key = signingKeyOf(secret);
    if (!key) values.refuse('webhook-signing-secret', SECRET_FORM);
    return key ?? [];
  });
}

function readHttpReceiver(
  field: Field,
  shared: { headers: [string, string][]; signingKeys: Buffer[] },
): Destination | undefined {
  if (field('channel').text()) field('channel').warn('has no effect with `kind: http`.');
  const url = field('url').required('url: https://example.com/hook').parsed(parseUrl);
  const ownKey = field('secret').parsed(
    (secret) => signingKeyOf(secret) ?? field('secret').refuse(SECRET_FORM),
  );
  if (!url) return undefined;
  const headers = [...shared.headers];
  // `fetch` refuses a URL with a login in it.
  if ((url.username || url.password) && !headers.some(([name]) => /^authorization$/i.test(name))) {
    const login = Buffer.from(`${unescape(url.username)}:${unescape(url.password)}`);
    headers.push(['Authorization', `Basic ${login.toString('base64')}`]);
  }
  const signingKeys = ownKey ? [ownKey] : shared.signingKeys;
  return { kind: 'http', url: url.origin + url.pathname + url.search, headers, signingKeys };
}

function readSlackReceiver(field: Field, values: FlagValues): Destination | undefined {
  for (const key of ['url', 'secret'] as const) {
    if (field(key).text()) field(key).warn('has no effect with `kind: slack`.');
  }
  const token = values.text('slack-token').trim();
  if (!/^[!-~]+$/.test(token)) field('kind').refuse('is `slack`, which needs a `--slack-token`');
  const channel = field('channel')
    .required('channel: deploys')
    .checked((text) => (text === '' ? 'is empty' : null));
  if (channel === undefined) return undefined;
  return { kind: 'slack', channel, token, apiUrl: values.url('slack-api-url') };
}

export function readWebhooks(values: FlagValues): OutgoingWebhook[] {
  const shared = { headers: readHeaders(values), signingKeys: readSigningKeys(values) };
  const readEntry = (entry: YamlValue): OutgoingWebhook | undefined => {
    const field = entry.fields(KEYS);
    const event = field('event').required('event: apply').oneOf(['apply', 'drift', 'unapplied']);
    const kind = field('kind').required('kind: http').oneOf(['http', 'slack']);
    const to =
      kind &&
      (kind === 'http' ? readHttpReceiver(field, shared) : readSlackReceiver(field, values));
    const workspace = field('workspace-regex').parsed(parsePattern);
    const branch = field('branch-regex').parsed(parsePattern);
    return to && event && { event, workspace, branch, to };
  };
  const webhooks = values.yaml('webhooks')?.list(readEntry) ?? [];

  for (const [flag, kind] of [
    ['slack-token', 'slack'],
    ['slack-api-url', 'slack'],
    ['webhook-http-headers', 'http'],
    ['webhook-signing-secret', 'http'],
  ] as const) {
    if (values.isGiven(flag) && !webhooks.some(({ to }) => to.kind === kind))
      values.warn(flag, `has no effect without an entry of \`kind: ${kind}\` in \`webhooks\`.`);
  }
  return webhooks;
}
