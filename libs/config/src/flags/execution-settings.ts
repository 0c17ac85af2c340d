import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { allCredentialSources, credentialReferences } from '../repos/credentials.js';
import type { ExecutionSettings, ServerRepoConfig, StorageSettings } from '../settings.js';
import type { FlagName } from './flag-table.js';
import type { FlagValues } from './flag-values.js';
import { readLimits } from './limit-settings.js';

const MAX_POOL_SIZE = 1000;

/** What a run must never see, by its description. */
type Secrets = [description: string, path: string | null][];

/** Follows links as far as the path exists, since the data dir may not have been made yet. */
async function realLocation(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch {
    return path === dirname(path) ? path : join(await realLocation(dirname(path)), basename(path));
  }
}

async function contains(outer: string, inner: string): Promise<boolean> {
  const path = relative(await realLocation(outer), await realLocation(inner));
  return path.split(sep)[0] !== '..';
}

async function checkVisiblePath(
  values: FlagValues,
  name: FlagName,
  path: string,
  secrets: Secrets,
): Promise<void> {
  const stats = await stat(path).catch(() => null);
  if (stats === null) {
    values.refuse(name, `names ${path}, which does not exist. Create it or correct the path.`);
    return;
  }
  if (name === 'provider-mirror' && !stats.isDirectory()) {
    values.refuse(name, `names ${path}, which is not a directory. Unpack the mirror.`);
  }
  for (const [description, secret] of secrets) {
    if (secret !== null && (await contains(path, secret))) {
      values.refuse(name, `${path} would show ${description} to every plan. Name a narrower path.`);
    }
  }
}

export async function readExecution(
  values: FlagValues,
  storage: Pick<StorageSettings, 'dataDir' | 'encryptionKeyFile'>,
  repoConfig: ServerRepoConfig,
): Promise<ExecutionSettings> {
  const { files } = credentialReferences(repoConfig);
  const hasLiterals = allCredentialSources(repoConfig).some((source) => 'value' in source);
  const artifactDir = values.text('artifact-store');
  const secrets: Secrets = [
    ['the data dir', storage.dataDir],
    ['the key file', storage.encryptionKeyFile],
    ['the artifact store', artifactDir.includes('://') ? null : values.path('artifact-store')],
    ['the `--config` file', values.path('config')],
    ['the TLS key', values.path('ssl-key-file')],
    ["the GitHub App's key", values.path('gh-app-key-file')],
    ['the token file', values.path('gh-token-file')],
    ['the credentials in `--repo-config`', hasLiterals ? values.path('repo-config') : null],
    ...files.map((file): Secrets[number] => [`the credential ${file}`, file]),
  ];

  const sandboxMounts = values.list('sandbox-mount').map((path) => values.absolute(path));
  for (const mount of sandboxMounts) {
    await checkVisiblePath(values, 'sandbox-mount', mount, secrets);
    if (await contains(storage.dataDir, mount)) {
      values.refuse('sandbox-mount', `${mount} lies in the data dir. Move it out.`);
    }
  }
  const providerMirror = values.path('provider-mirror');
  if (providerMirror) await checkVisiblePath(values, 'provider-mirror', providerMirror, secrets);

  const passEnv = values.list('pass-env');
  if (passEnv.some((glob) => /[=\s]/.test(glob))) {
    values.refuse('pass-env', 'takes names or globs such as `AWS_*`, not values.');
  }
  const sandbox = values.oneOf('sandbox', ['bubblewrap', 'none']);
  const hasNetworkRule = repoConfig.repos.some(({ rules }) => rules.some((rule) => rule.network));
  if (sandbox === 'none' && hasNetworkRule) {
    values.refuse(
      'sandbox',
      'is `none`, which cannot enforce a `network` rule. Use `bubblewrap`, or remove the rule.',
    );
  }
  return {
    sandbox,
    limits: readLimits(values),
    sandboxMounts,
    providerMirror,
    passEnv,
    hiddenPaths: secrets.flatMap(([, path]) => path ?? []),
    poolSize: values.integer('parallel-pool-size', 1, MAX_POOL_SIZE),
  };
}
