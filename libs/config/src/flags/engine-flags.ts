import { DEFAULT_REGISTRY, OFFICIAL_RELEASES } from '#core/engine-releases';
import { off, on } from './switches.js';

/** Read by servers and by workers. */
export const DOWNLOAD_FLAGS = [
  on('tf-download', 'download engine versions that are not installed'),
  {
    name: 'tf-download-url',
    description: "site of Terraform's releases",
    defaultText: OFFICIAL_RELEASES.terraform,
  },
  {
    name: 'tofu-download-url',
    description: "site of OpenTofu's releases",
    defaultText: OFFICIAL_RELEASES.opentofu,
  },
  {
    name: 'tf-download-key-file',
    description: 'OpenPGP public keys that sign engine releases',
    defaultText: "the makers' keys",
    defaultIsProse: true,
  },
  {
    name: 'download-dir',
    description: 'directory for downloaded engines and providers',
    defaultText: 'in the data dir',
    defaultIsProse: true,
  },
  on('use-tf-plugin-cache', 'keep providers in a verified cache that runs only read'),
  {
    name: 'provider-registries',
    description: 'registries that fill the provider cache, each HOST or HOST=URL',
    list: true,
    defaultText: Object.values(DEFAULT_REGISTRY).join(','),
  },
] as const;

export const ENGINE_FLAGS = [
  { name: 'tf-distribution', description: 'older name of --default-tf-distribution' },
  {
    name: 'default-tf-version',
    description: 'engine version for projects that ask for none',
    defaultText: 'the installed one',
    defaultIsProse: true,
  },
  { name: 'gh-module-token', description: 'read-only GitHub token with which init gets modules' },
  { name: 'gitea-module-token', description: 'read-only Gitea token with which init gets modules' },
  off('write-git-creds', "insist on a module token, since the bot's own is never given to runs"),
  { name: 'tfe-token', description: 'token with which init reads the private registry' },
  {
    name: 'tfe-hostname',
    description: 'host of the private registry',
    defaultText: 'app.terraform.io',
  },
  ...DOWNLOAD_FLAGS,
] as const;
