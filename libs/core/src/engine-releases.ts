import type { EngineName, EngineVersion } from './workflow.js';

export const OFFICIAL_RELEASES: Record<EngineName, string> = {
  terraform: 'https://releases.hashicorp.com',
  opentofu: 'https://github.com/opentofu/opentofu/releases/download',
};

export const DEFAULT_REGISTRY: Record<EngineName, string> = {
  terraform: 'registry.terraform.io',
  opentofu: 'registry.opentofu.org',
};

export const PRODUCT_NAMES: Record<EngineName, string> = {
  terraform: 'Terraform',
  opentofu: 'OpenTofu',
};

export function describeEngine({ name, version }: EngineVersion): string {
  return `${PRODUCT_NAMES[name]} ${version}`;
}

export function releaseIndexUrl(name: EngineName, site: string): string {
  if (name === 'terraform') return `${site}/terraform/index.json`;
  return site === OFFICIAL_RELEASES.opentofu
    ? 'https://get.opentofu.org/tofu/api.json'
    : `${site}/api.json`;
}

export interface ReleaseFiles {
  /** Ends in a slash. */
  baseUrl: string;
  archive: string;
  checksums: string;
  /** Any one of them will do. */
  signatures: string[];
}

export function releaseFiles(engine: EngineVersion, site: string, platform: string): ReleaseFiles {
  const { name, version } = engine;
  const stem = `${name === 'opentofu' ? 'tofu' : name}_${version}`;
  const checksums = `${stem}_SHA256SUMS`;
  return name === 'opentofu'
    ? {
        baseUrl: `${site}/v${version}/`,
        // The only archive that every mirror must carry.
        archive: `${stem}_${platform}.tar.gz`,
        checksums,
        signatures: [`${checksums}.gpgsig`],
      }
    : {
        baseUrl: `${site}/terraform/${version}/`,
        archive: `${stem}_${platform}.zip`,
        checksums,
        // Releases from before April 2021 have the present key's signature under the longer name.
        signatures: [`${checksums}.sig`, `${checksums}.72D7468F.sig`],
      };
}
