import { UserError } from '#core/errors';

export type Program = 'gitea' | 'tofu' | 'terraform' | 'bwrap';

/** In Go's words, as every maker here names its files. */
export interface Platform {
  os: 'linux' | 'darwin';
  arch: 'amd64' | 'arm64';
}

export interface Release {
  url: string;
  /** In the format of `sha256sum`. */
  checksumsUrl: string;
}

export interface Package {
  name: string;
  version: string;
  condaName: string;
  /** Null if the makers publish only source code. */
  release: ((platform: Platform) => Release) | null;
}

export interface ProgramPackage extends Package {
  name: Program;
  /** The oldest version that is taken from PATH. */
  minimum: string;
  linuxOnly?: true;
}

export interface Catalog {
  programs: Record<Program, ProgramPackage>;
  /** Of the `hashicorp` namespace. */
  providers: Package[];
}

const GITEA = '1.25.5';
const TOFU = '1.11.5';
const TERRAFORM = '1.15.5';

export const CATALOG: Catalog = {
  programs: {
    gitea: {
      name: 'gitea',
      version: GITEA,
      minimum: '1.22',
      condaName: 'gitea',
      release: ({ os, arch }) => {
        const system = os === 'darwin' ? 'darwin-10.12' : os;
        const url = `https://dl.gitea.com/gitea/${GITEA}/gitea-${GITEA}-${system}-${arch}`;
        return { url, checksumsUrl: `${url}.sha256` };
      },
    },
    tofu: {
      name: 'tofu',
      version: TOFU,
      minimum: '1.8',
      condaName: 'opentofu',
      release: zipRelease(
        `https://github.com/opentofu/opentofu/releases/download/v${TOFU}/tofu_${TOFU}`,
      ),
    },
    terraform: {
      name: 'terraform',
      version: TERRAFORM,
      minimum: '1.8',
      condaName: 'terraform',
      release: hashicorpRelease('terraform', TERRAFORM),
    },
    bwrap: {
      name: 'bwrap',
      version: '0.11.1',
      minimum: '0.8',
      condaName: 'bubblewrap',
      release: null,
      linuxOnly: true,
    },
  },
  providers: [provider('random', '3.9.0'), provider('local', '2.9.0')],
};

export function platformOf(host: { platform: string; arch: string }): Platform {
  const { platform: os, arch } = host;
  if ((os === 'linux' || os === 'darwin') && (arch === 'x64' || arch === 'arm64')) {
    return { os, arch: arch === 'x64' ? 'amd64' : arch };
  }
  throw new UserError(
    `This needs Linux or macOS on x64 or arm64, not ${os} on ${arch}. On Windows, run it inside WSL 2.`,
  );
}

function provider(name: string, version: string): Package {
  const product = `terraform-provider-${name}`;
  return { name, version, condaName: product, release: hashicorpRelease(product, version) };
}

function hashicorpRelease(product: string, version: string): Package['release'] {
  return zipRelease(`https://releases.hashicorp.com/${product}/${version}/${product}_${version}`);
}

function zipRelease(stem: string): Package['release'] {
  return ({ os, arch }) => ({
    url: `${stem}_${os}_${arch}.zip`,
    checksumsUrl: `${stem}_SHA256SUMS`,
  });
}
