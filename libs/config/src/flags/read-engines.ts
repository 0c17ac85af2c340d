import { join } from 'node:path';
import { inlineCode } from '#core/comment/inline-code';
import type { InitAccess } from '#core/sources';
import type { EngineName } from '#core/workflow';
import type { DownloadSettings, EngineSettings } from '../engine-settings.js';
import type { ForgeSettings } from '../settings.js';
import { exactVersion } from '../version-constraint.js';
import type { FlagValues } from './flag-values.js';

const HOST = /^[a-z\d][a-z\d.-]*(?::\d{1,5})?$/;
const MODULE_TOKENS = [
  ['github', 'gh-module-token'],
  ['gitea', 'gitea-module-token'],
  ['gitlab', 'gitlab-module-token'],
] as const;

function readRegistries(values: FlagValues): Map<string, string> {
  const registries = new Map<string, string>();
  for (const entry of values.list('provider-registries')) {
    const [name = '', url = `https://${name}`] = entry.split(/=(.*)/s);
    const host = name.toLowerCase();
    if (HOST.test(host)) registries.set(host, values.url('provider-registries', url));
    else values.refuse('provider-registries', 'takes host names, or `HOST=URL` for a proxy.');
  }
  return registries;
}

export async function readDownloads(
  values: FlagValues,
  dataDir: string,
): Promise<DownloadSettings> {
  const keys = await values.file('tf-download-key-file');
  if (keys && !keys.text.includes('-----BEGIN PGP PUBLIC KEY BLOCK-----')) {
    values.refuse('tf-download-key-file', 'holds no public key. Use `gpg --export --armor`.');
  }
  const sites = {
    terraform: values.url('tf-download-url'),
    opentofu: values.url('tofu-download-url'),
  };
  const registries = readRegistries(values);
  return {
    dir: values.path('download-dir') ?? join(dataDir, 'downloads'),
    releaseSites: values.boolean('tf-download') ? sites : null,
    releaseKeys: keys?.text ?? null,
    registries: values.boolean('use-tf-plugin-cache') ? registries : null,
  };
}

function readDistribution(values: FlagValues): EngineName | null {
  const [name, older = name] = (['default-tf-distribution', 'tf-distribution'] as const)
    .filter((flag) => values.isGiven(flag))
    .map((flag) => values.oneOf(flag, ['terraform', 'opentofu']));
  if (name !== older) {
    values.refuse('tf-distribution', 'contradicts `--default-tf-distribution`. Remove it.');
  }
  return name ?? null;
}

function readDefaultVersion(values: FlagValues): string | null {
  if (!values.isGiven('default-tf-version')) return null;
  const version = exactVersion(values.text('default-tf-version'));
  if (version === null) values.refuse('default-tf-version', 'must be a version such as `1.9.8`.');
  return version;
}

function readGitAccess(values: FlagValues, forges: ForgeSettings[]): InitAccess['git'] {
  const access = MODULE_TOKENS.flatMap(([kind, flag]) => {
    const token = values.text(flag).trim();
    const forge = forges.find((one) => one.kind === kind);
    if (token === '') return [];
    if (!forge) values.refuse(flag, 'is for a forge that is not set up. Remove it.');
    if (forges.some((one) => one.token === token)) {
      values.refuse(flag, "is the bot's own token, which can write. Make one that only reads.");
    }
    return forge ? [{ baseUrl: forge.baseUrl, username: forge.user, token }] : [];
  });
  if (values.boolean('write-git-creds') && access.length === 0 && !forges.some(({ app }) => app)) {
    const flags = MODULE_TOKENS.map(([, flag]) => inlineCode(`--${flag}`)).join(' or ');
    values.refuse(
      'write-git-creds',
      `needs a read-only token in ${flags}: runs never get the bot's own, which can write.`,
    );
  }
  return access;
}

function readRegistryAccess(values: FlagValues): InitAccess['registries'] {
  const host = values.text('tfe-hostname').toLowerCase();
  const token = values.text('tfe-token').trim();
  if (!HOST.test(host)) values.refuse('tfe-hostname', 'must be a host name, without `https://`.');
  if (token === '') {
    if (values.isGiven('tfe-hostname')) values.warn('tfe-hostname', 'needs `--tfe-token`.');
    return [];
  }
  values.warn(
    'tfe-token',
    'is given only to `init`. If state is kept there too, set `TF_TOKEN_<host>` for each phase in a credentials rule.',
  );
  return [{ host, token }];
}

export async function readEngineSettings(
  values: FlagValues,
  dataDir: string,
  forges: ForgeSettings[],
): Promise<EngineSettings> {
  return {
    defaultEngine: readDistribution(values),
    defaultEngineVersion: readDefaultVersion(values),
    downloads: await readDownloads(values, dataDir),
    initAccess: { git: readGitAccess(values, forges), registries: readRegistryAccess(values) },
  };
}
