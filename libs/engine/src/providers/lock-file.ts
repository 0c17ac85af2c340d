import type { ProviderHashes } from './provider-cache.js';

export const LOCK_FILE = '.terraform.lock.hcl';

/** The engines write this file, so its form is known. One that is written otherwise is left to them. */
const PROVIDER_BLOCK = /^provider "([^"\n]{1,300})" \{[^{}]*\}/gm;

export interface LockedProvider {
  version: string;
  hashes: string[];
}

function readBlock(block: string): LockedProvider {
  return {
    version: /^[ \t]*version[ \t]*=[ \t]*"([^"\n]*)"/m.exec(block)?.[1] ?? '',
    hashes: Array.from(block.matchAll(/"((?:h1|zh):[\w+/=]*)"/g), ([, hash = '']) => hash),
  };
}

export function readLockFile(text: string): Map<string, LockedProvider> {
  const blocks = [...text.matchAll(PROVIDER_BLOCK)];
  return new Map(blocks.map(([block, address = '']) => [address, readBlock(block)]));
}

export function acceptsPackage({ hashes }: LockedProvider, { h1, zh }: ProviderHashes): boolean {
  return hashes.length === 0 || hashes.includes(h1) || hashes.includes(zh);
}

/**
 * An engine checks an unpacked provider only against `h1`, which a lock file may have only for its
 * author's platform. So ours is added wherever the file vouches for the archive that it came from.
 */
export function withOwnHashes(text: string, packages: ProviderHashes[]): string {
  return text.replace(PROVIDER_BLOCK, (block) => {
    const { hashes } = readBlock(block);
    const own = packages.find(({ h1, zh }) => hashes.includes(zh) && !hashes.includes(h1));
    return own ? block.replace(/"(?:h1|zh):/, (first) => `"${own.h1}",\n    ${first}`) : block;
  });
}
