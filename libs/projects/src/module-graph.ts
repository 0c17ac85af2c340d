import {
  type ConfigFile,
  isEngineFile,
  isInEngineCache,
  isTerragruntFile,
  UNREADABLE,
} from './config-file.js';
import { configReader } from './config-reader.js';
import { readHclFile } from './hcl-file.js';
import { readJsonFile } from './json-file.js';
import type { LinkedTree, Resolution } from './linked-tree.js';
import { append, joinInside, parentOf } from './paths.js';
import { Units } from './terragrunt/units.js';

const readConfigFiles = configReader({ hcl: readHclFile, json: readJsonFile, missing: UNREADABLE });

/** The directories that hold configuration, and which of them calls which as a local module. */
export class ModuleGraph {
  private readonly filesByDir = new Map<string, ConfigFile[]>();
  private readonly calls = new Map<string, Resolution[]>();
  private readonly callers = new Map<string, string[]>();

  private constructor(
    tree: LinkedTree,
    files: Map<string, ConfigFile>,
    readonly units: Units,
  ) {
    for (const [path, file] of files) append(this.filesByDir, parentOf(path), file);
    for (const [dir, own] of this.filesByDir) {
      const sources = own.flatMap((file) => file.moduleSources);
      const paths = sources.map((source) => joinInside(dir, source.replaceAll('\\', '/')));
      for (const path of new Set([...paths, ...units.modulesOf(dir)])) {
        if (path === null) continue;
        const call = tree.resolve(path);
        append(this.calls, dir, call);
        for (const used of [call.path, ...call.links]) {
          if (used !== null && used !== dir) append(this.callers, used, dir);
        }
      }
    }
  }

  static async load(tree: LinkedTree): Promise<ModuleGraph> {
    const paths = [...tree.files].filter((path) => !isInEngineCache(path));
    const files = await readConfigFiles(tree, paths.filter(isEngineFile));
    // Terragrunt may generate a backend that we cannot see.
    for (const path of paths.filter(isTerragruntFile)) files.set(path, UNREADABLE);
    return new ModuleGraph(tree, files, await Units.load(tree, paths));
  }

  hasConfiguration(dir: string): boolean {
    return this.filesByDir.has(dir);
  }

  /** In doubt it does, so that managed state never takes the place of a real backend. */
  mayDeclareBackend(dir: string): boolean {
    return this.filesIn(dir).some((file) => file.backend !== 'none');
  }

  cloudWorkspace(dir: string): string | null {
    return this.filesIn(dir).find((file) => file.cloudWorkspace)?.cloudWorkspace ?? null;
  }

  /** Called or included by others, and without a backend of its own. */
  isOnlyModule(dir: string): boolean {
    if (this.units.has(dir)) return false;
    if (this.units.isRoot(dir)) return true;
    return this.callers.has(dir) && !this.filesIn(dir).some((file) => file.backend === 'declared');
  }

  /** The directories that call `path` directly, be it a module, a link to one or a submodule. */
  callersOf(path: string): readonly string[] {
    return this.callers.get(path) ?? [];
  }

  /** `dir` with all the modules that it reaches, and the symlinks on the way to them. */
  reachedFrom(dir: string): { dirs: Set<string>; links: Set<string> } {
    const dirs = new Set([dir]);
    const links = new Set<string>();
    for (const caller of dirs) {
      for (const call of this.calls.get(caller) ?? []) {
        if (call.path !== null) dirs.add(call.path);
        for (const link of call.links) links.add(link);
      }
    }
    return { dirs, links };
  }

  private filesIn(dir: string): ConfigFile[] {
    return this.filesByDir.get(dir) ?? [];
  }
}
