import { chmod, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { extract } from 'tar';
import type { DownloadSettings } from '#config/engine-settings';
import { isVersion } from '#config/version-constraint';
import { describeEngine, releaseFiles } from '#core/engine-releases';
import { messageOf, UserError } from '#core/errors';
import type { EngineVersion } from '#core/workflow';
import { programOf } from '../commands.js';
import { PLATFORM, type DownloadDir } from './download-dir.js';
import { fetchArchive } from './http.js';
import { MAKERS_KEYS } from './makers-keys.js';
import { fetchSignedChecksum } from './signed-checksums.js';
import { READ_AND_RUN, unzip } from './unzip.js';

/** The engines that this host has downloaded. */
export class EngineStore {
  constructor(
    private readonly dir: DownloadDir,
    private readonly settings: Pick<DownloadSettings, 'releaseSites' | 'releaseKeys'>,
  ) {}

  /** The program's path. Null if it would have to be downloaded, and downloads are off. */
  async ensure(engine: EngineVersion): Promise<string | null> {
    const { name, version } = engine;
    if (!isVersion(version)) return null;
    const entry = join('engines', PLATFORM, name, version);
    const binary = join(this.dir.pathOf(entry), programOf(engine));
    const site = this.settings.releaseSites?.[name];
    if (site === undefined) return (await stat(binary).catch(() => null)) && binary;
    try {
      await this.dir.ensure(entry, (dir, archive) => this.download(engine, site, dir, archive));
      return binary;
    } catch (error) {
      const flag = name === 'opentofu' ? '--tofu-download-url' : '--tf-download-url';
      throw new UserError(
        `${describeEngine(engine)} could not be installed: ${messageOf(error)} Check the version ` +
          `and ${flag}, or put ${programOf(engine)}${version} on the worker's PATH.`,
        { cause: error },
      );
    }
  }

  private async download(engine: EngineVersion, site: string, dir: string, archive: string) {
    const files = releaseFiles(engine, site, PLATFORM);
    const list = {
      url: files.baseUrl + files.checksums,
      signatureUrls: files.signatures.map((name) => files.baseUrl + name),
      keys: this.settings.releaseKeys ?? MAKERS_KEYS[engine.name],
    };
    const checksum = await fetchSignedChecksum(list, files.archive);
    await fetchArchive(files.baseUrl + files.archive, checksum, archive);
    const program = programOf(engine);
    if (files.archive.endsWith('.zip')) await unzip(archive, dir);
    else await extract({ file: archive, cwd: dir, strict: true, preserveOwner: false }, [program]);
    await chmod(join(dir, program), READ_AND_RUN).catch(() => {
      throw new UserError(`${files.archive} holds no ${program}.`);
    });
  }
}
