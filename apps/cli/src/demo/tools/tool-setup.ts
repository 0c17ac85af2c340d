import { existsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { messageOf, UserError } from '#core/errors';
import type { Catalog, Program, ProgramPackage } from './catalog.js';
import { findConda, installFromConda } from './conda.js';
import { findOnPath, isExecutable, isOpenToOthers, pathDirectories, type Host } from './host.js';
import { findInstalled, runsAsNobody } from './installed-program.js';
import { installProgramRelease, installProviderReleases } from './releases.js';
import { installSystemPackage } from './system-package.js';
import { ToolCache, toolCacheDir, TOOLS_DIR_VARIABLE } from './tool-cache.js';

type Found = Partial<Record<Program, string>>;

/** Tries the sources of tools in their order. */
export class ToolSetup {
  private readonly cache: ToolCache;
  private readonly mirror: string;

  constructor(
    private readonly host: Host,
    private readonly catalog: Catalog,
  ) {
    this.cache = new ToolCache(toolCacheDir(host));
    this.mirror = this.cache.mirrorPath(catalog.providers);
  }

  async ensure(
    required: readonly Program[],
    optional: readonly Program[],
  ): Promise<Found & { providerMirror: string; path: string }> {
    if (!findOnPath(this.host, 'git')) {
      throw new UserError('git is missing. Install it: https://git-scm.com/downloads');
    }
    const programs = [...required, ...optional].map((name) => this.catalog.programs[name]);
    const found = await this.findPresent(programs);
    const missing = programs.filter(({ name }) => found[name] === undefined);
    const installable = missing.filter((program) => this.existsHere(program));
    if (installable.length > 0 || !existsSync(this.mirror)) {
      await this.cache.prepare();
      await this.tryConda(installable);
    }
    for (const program of missing) {
      try {
        found[program.name] = this.findCached(program) ?? (await this.install(program));
      } catch (error) {
        if (required.includes(program.name)) throw error;
        this.host.report(messageOf(error));
      }
    }
    if (!existsSync(this.mirror)) {
      await installProviderReleases(this.host, this.cache, this.catalog.providers);
    }
    for (const program of programs) this.assertRunnable(program, found[program.name]);
    return { ...found, providerMirror: this.mirror, path: this.pathTo(Object.values(found)) };
  }

  private async findPresent(programs: ProgramPackage[]): Promise<Found> {
    const found: Found = {};
    await Promise.all(
      programs.map(async (program) => {
        const cached = this.findCached(program);
        const installed = await findInstalled(this.host, program, (notice) => {
          if (cached === undefined) this.host.report(notice);
        });
        const file = installed ?? cached;
        if (file !== undefined) found[program.name] = file;
      }),
    );
    return found;
  }

  private findCached(program: ProgramPackage): string | undefined {
    const file = this.cache.programPath(program);
    return isExecutable(file) ? file : undefined;
  }

  private existsHere(program: ProgramPackage): boolean {
    return !program.linuxOnly || this.host.platform.os === 'linux';
  }

  private async tryConda(programs: ProgramPackage[]): Promise<void> {
    const conda = findConda(this.host);
    if (conda === undefined) return;
    const providers = existsSync(this.mirror) ? [] : this.catalog.providers;
    for (const program of programs) await this.cache.removeIfBroken(program);
    try {
      await installFromConda(this.host, this.cache, conda, { programs, providers });
    } catch (error) {
      this.host.report(`conda-forge did not work (${messageOf(error)}). Trying the next source.`);
    }
  }

  private async install(program: ProgramPackage): Promise<string> {
    const { name, condaName: packageName } = program;
    if (!this.existsHere(program)) throw new UserError(`${packageName} runs only on Linux.`);
    if (program.release) {
      await this.cache.removeIfBroken(program);
      await installProgramRelease(this.host, this.cache, program);
      return this.cache.programPath(program);
    }
    await installSystemPackage(this.host, packageName);
    const file = await findInstalled(this.host, program, this.host.report);
    if (file !== undefined) return file;
    throw new UserError(`Put ${name} ${program.minimum} or newer on PATH, then try again.`);
  }

  private assertRunnable(program: ProgramPackage, file: string | undefined): void {
    if (file === undefined || !runsAsNobody(this.host, program) || isOpenToOthers(file)) return;
    throw new UserError(
      `${program.name} refuses to run as root, and no other user can reach ${file}. Run as an ordinary user, or set ${TOOLS_DIR_VARIABLE} to a directory that everyone can read.`,
    );
  }

  private pathTo(files: string[]): string {
    const inherited = pathDirectories(this.host);
    const added = files.map((file) => dirname(file)).filter((dir) => !inherited.includes(dir));
    return [...added.toSorted(), ...inherited].join(delimiter);
  }
}
