import { z } from 'zod';
import { parseJson } from '#core/json';
import { PLATFORM } from '../downloads/download-dir.js';
import { fetchDocument, followLink, NotFetchedError } from '../downloads/http.js';
import type { SignedChecksums } from '../downloads/signed-checksums.js';

const services = z.object({ 'providers.v1': z.string() });
const versionList = z.object({ versions: z.array(z.object({ version: z.string() })) });
const packageAnswer = z.object({
  filename: z.string(),
  download_url: z.string(),
  shasums_url: z.string(),
  shasums_signature_url: z.string().nullish(),
  signing_keys: z
    .object({ gpg_public_keys: z.array(z.object({ ascii_armor: z.string() })).nullish() })
    .nullish(),
});

export interface ProviderPackage {
  fileName: string;
  url: string;
  checksums: SignedChecksums;
}

async function ask<T>(url: string, schema: z.ZodType<T>): Promise<T> {
  const { data } = schema.safeParse(parseJson((await fetchDocument(url)).toString()));
  if (data === undefined)
    throw new NotFetchedError(url, "it is not a provider registry's answer", true);
  return data;
}

/** One host of the provider registry protocol. `name` is always `namespace/type`. */
export class Registry {
  private base: string | undefined;

  constructor(private readonly url: string) {}

  async versions(name: string): Promise<string[]> {
    const { versions } = await ask(await this.urlOf(`${name}/versions`), versionList);
    return versions.map(({ version }) => version);
  }

  async findPackage(name: string, version: string): Promise<ProviderPackage> {
    const url = await this.urlOf(`${name}/${version}/download/${PLATFORM.replace('_', '/')}`);
    const answer = await ask(url, packageAnswer);
    const keys = (answer.signing_keys?.gpg_public_keys ?? []).map((key) => key.ascii_armor);
    if (keys.length === 0 || !answer.shasums_signature_url) {
      throw new NotFetchedError(url, 'the registry has no key for it', true);
    }
    return {
      fileName: answer.filename,
      url: followLink(answer.download_url, url),
      checksums: {
        url: followLink(answer.shasums_url, url),
        signatureUrls: [followLink(answer.shasums_signature_url, url)],
        keys: keys.join('\n'),
      },
    };
  }

  private async urlOf(path: string): Promise<string> {
    const discovery = `${this.url}/.well-known/terraform.json`;
    this.base ??= followLink((await ask(discovery, services))['providers.v1'], discovery);
    return `${this.base.replace(/\/$/, '')}/${path}`;
  }
}
