import { access, chmod, mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf, UserError } from '#core/errors';
import type { Package } from './catalog.js';
import { downloadVerified } from './download.js';
import { withProgress, type Host } from './host.js';
import { publishMirror } from './provider-mirror.js';
import type { ToolCache } from './tool-cache.js';
import { unzipPrograms } from './unzip.js';

export async function installProgramRelease(
  host: Host,
  cache: ToolCache,
  program: Package,
): Promise<void> {
  try {
    await cache.publish(dirname(cache.programPath(program)), async (dir) => {
      await unpackRelease(host, program, dir);
      await access(join(dir, program.name));
    });
  } catch (error) {
    throw new UserError(
      `Cannot download ${program.name} (${messageOf(error)}). Put ${program.name} or micromamba on PATH, then try again.`,
    );
  }
}

export async function installProviderReleases(
  host: Host,
  cache: ToolCache,
  providers: Package[],
): Promise<void> {
  try {
    await cache.withScratch((scratch) =>
      publishMirror(cache, providers, host.platform, async (provider) => {
        const dir = join(scratch, provider.name);
        await mkdir(dir);
        await unpackRelease(host, provider, dir);
        return dir;
      }),
    );
  } catch (error) {
    throw new UserError(
      `Cannot download the providers (${messageOf(error)}). Check your connection or put micromamba on PATH, then try again.`,
    );
  }
}

async function unpackRelease(host: Host, item: Package, dir: string): Promise<void> {
  if (!item.release) throw new Error('its makers publish no build');
  const release = item.release(host.platform);
  const download = join(dir, '.download');
  const step = `Downloading ${basename(release.url)} from ${new URL(release.url).host}`;
  await withProgress(host, step, () => downloadVerified(release, download));
  if (release.url.endsWith('.zip')) {
    await unzipPrograms(download, dir);
    await rm(download);
  } else {
    await chmod(download, 0o755);
    await rename(download, join(dir, item.name));
  }
}
