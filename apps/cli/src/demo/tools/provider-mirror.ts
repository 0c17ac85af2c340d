import { link, mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Package, Platform } from './catalog.js';
import type { ToolCache } from './tool-cache.js';

export const TERRAFORM_REGISTRY = 'registry.terraform.io';
const OPENTOFU_REGISTRY = 'registry.opentofu.org';

/** Where an unpacked filesystem mirror keeps a provider's files. */
export function mirrorLocation(registry: string, provider: Package, platform: Platform): string {
  const target = `${platform.os}_${platform.arch}`;
  return join(registry, 'hashicorp', provider.name, provider.version, target);
}

/** Uses hard links, as a sandbox sees the mirror but not what a symlink would point to. */
export async function publishMirror(
  cache: ToolCache,
  providers: Package[],
  platform: Platform,
  unpack: (provider: Package) => string | Promise<string>,
): Promise<void> {
  await cache.publish(cache.mirrorPath(providers), async (mirror) => {
    for (const provider of providers) {
      const source = await unpack(provider);
      for (const registry of [TERRAFORM_REGISTRY, OPENTOFU_REGISTRY]) {
        const dir = join(mirror, mirrorLocation(registry, provider, platform));
        await mkdir(dir, { recursive: true });
        for (const name of await readdir(source)) await link(join(source, name), join(dir, name));
      }
    }
  });
}
