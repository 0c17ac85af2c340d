import { createPrivateKey } from 'node:crypto';
import type { GithubAppSettings } from '../github-app-settings.js';
import type { ForgeSettings } from '../settings.js';
import type { FlagName } from './flag-table.js';
import type { FlagValues } from './flag-values.js';
import { GITHUB_APP_FLAGS } from './github-app-flags.js';

const SHORTEST_KEY_BITS = 2048;

/** As in Atlantis, an id of 0 is none. */
function isSet(values: FlagValues, name: FlagName): boolean {
  return values.isGiven(name) && values.text(name) !== '0';
}

function isSigningKey(pem: string): boolean {
  try {
    const { asymmetricKeyType: type, asymmetricKeyDetails: details } = createPrivateKey(pem);
    return type === 'rsa' && (details?.modulusLength ?? 0) >= SHORTEST_KEY_BITS;
  } catch {
    return false;
  }
}

async function readKey(values: FlagValues): Promise<string> {
  const flag = values.isGiven('gh-app-key-file') ? 'gh-app-key-file' : 'gh-app-key';
  if (!values.isGiven(flag)) {
    values.refuse(flag, 'or `--gh-app-key-file` is required with `--gh-app-id`.');
    return '';
  }
  if (flag === 'gh-app-key-file' && values.isGiven('gh-app-key')) {
    values.refuse('gh-app-key', 'and `--gh-app-key-file`: give only one.');
  }
  const text = flag === 'gh-app-key' ? values.text(flag) : (await values.file(flag))?.text;
  // A variable often holds the key on one line.
  const key = text?.replaceAll('\\n', '\n');
  if (key !== undefined && !isSigningKey(key)) {
    values.refuse(flag, "holds no RSA private key. Use the `.pem` file from the App's settings.");
  }
  return key ?? '';
}

function readModuleRepos(values: FlagValues): GithubAppSettings['moduleRepos'] {
  const names = values.list('gh-module-repos').map((name) => name.toLowerCase());
  const isIssued = values.boolean('write-git-creds') && !values.isGiven('gh-module-token');
  if (!values.isGiven('gh-module-repos')) return isIssued ? 'all' : null;
  if (!isIssued) {
    values.refuse('gh-module-repos', 'needs `--write-git-creds`, and no `--gh-module-token`.');
  }
  if (!names.every((name) => /^[\w.-]+$/.test(name))) {
    values.refuse('gh-module-repos', 'takes names of repositories, without owner or pattern.');
  }
  return names;
}

export function hasGithubApp(values: FlagValues): boolean {
  return GITHUB_APP_FLAGS.some(({ name }) => isSet(values, name));
}

export async function readGithubApp(
  values: FlagValues,
): Promise<Omit<ForgeSettings, 'kind' | 'baseUrl'>> {
  const id = values.text('gh-app-id').trim();
  if (!isSet(values, 'gh-app-id') || !/^(?:\d+|Iv[\w.]+)$/.test(id)) {
    const given = GITHUB_APP_FLAGS.find(({ name }) => name !== 'gh-app-id' && isSet(values, name));
    const why = given ? `, since \`--${given.name}\` is given` : '';
    values.refuse('gh-app-id', `must be the App ID from the App's settings${why}.`);
  }
  for (const flag of ['gh-token', 'gh-token-file'] as const) {
    if (values.isGiven(flag)) values.refuse(flag, 'and a GitHub App: give only one.');
  }
  if (values.isGiven('gh-user')) values.warn('gh-user', 'has no effect with a GitHub App.');
  if (!values.isGiven('gh-webhook-secret')) {
    values.refuse('gh-webhook-secret', "is required. Give the secret of the App's webhook.");
  }
  const slug = values.text('gh-app-slug').replace(/\[bot\]$/, '') || null;
  const installationId = isSet(values, 'gh-app-installation-id')
    ? values.integer('gh-app-installation-id', 1, Number.MAX_SAFE_INTEGER)
    : null;
  const key = await readKey(values);
  return {
    user: 'x-access-token',
    token: '',
    webhookSecret: values.text('gh-webhook-secret'),
    app: { id, key, slug, installationId, moduleRepos: readModuleRepos(values) },
  };
}
