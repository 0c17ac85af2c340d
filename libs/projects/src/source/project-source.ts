import { posix } from 'node:path';
import type { EngineName } from '#core/workflow';
import { isLocalSource } from '../config-file.js';
import { engineFilesIn, inLoadOrder } from '../engine-files.js';
import type { LinkedTree } from '../linked-tree.js';
import { joinInside } from '../paths.js';
import { type Declarations, readDeclarations } from './declarations.js';

const LOCK_FILE = '.terraform.lock.hcl';
/** Modules that each call the next twice double with every level. */
const MOST_MODULE_CALLS = 10_000;

/** A project's declarations at one commit, through all its local modules, by full address. */
export interface ProjectSource {
  /** Of itself and its modules. */
  dirs: Set<string>;
  resources: Map<string, Declarations['resources'][number]>;
  /** Source and version. */
  modules: Map<string, string>;
  /** By the module that requires it, and its name there. */
  providers: Map<string, { source: string; version?: string }>;
  moves: Map<string, string>;
  /** Versions by source; null without a lock file. */
  locked: Map<string, string> | null;
}

/** Null if there is no configuration in `dir`. */
export async function readProjectSource(
  tree: LinkedTree,
  dir: string,
  engine: EngineName,
): Promise<ProjectSource | null> {
  if (engineFilesIn(tree, dir).length === 0) return null;
  const source: ProjectSource = {
    dirs: new Set(),
    resources: new Map(),
    modules: new Map(),
    providers: new Map(),
    moves: new Map(),
    locked: await readLockFile(tree, posix.join(dir, LOCK_FILE)),
  };
  const calls = [{ scope: '', at: dir, callers: [dir] }];
  for (const { scope, at, callers } of calls) {
    source.dirs.add(at);
    const files = await readDeclarations(tree, inLoadOrder(engineFilesIn(tree, at), engine));
    for (const [name, { source: from = '', version }] of addModule(source, scope, files)) {
      source.modules.set(`${scope}module.${name}`, version ? `${from} ${version}` : from);
      const path = isLocalSource(from) ? joinInside(at, from.replaceAll('\\', '/')) : null;
      const target = path === null ? null : tree.resolve(path).path;
      if (target === null || callers.includes(target) || calls.length >= MOST_MODULE_CALLS)
        continue;
      calls.push({ scope: `${scope}module.${name}.`, at: target, callers: [...callers, target] });
    }
  }
  return source;
}

/** Returns the module's own calls. A later file overrides only what it sets. */
function addModule(source: ProjectSource, scope: string, files: Map<string, Declarations>) {
  const calls = new Map<string, Declarations['modules'][number]>();
  for (const [path, file] of files) {
    for (const resource of file.resources) {
      const address = scope + resource.address;
      source.resources.set(address, { ...source.resources.get(address), ...resource, address });
    }
    if (file.unparsedDigest !== undefined) {
      const what = 'file that cannot be parsed, and may hold a provisioner';
      source.resources.set(path, { address: path, code: [{ what, digest: file.unparsedDigest }] });
    }
    for (const { name, source: from = `hashicorp/${name}`, version } of file.providers) {
      source.providers.set(scope + name, { source: from.toLowerCase(), version });
    }
    for (const { from, to } of file.moves)
      if (from !== to) source.moves.set(scope + from, scope + to);
    for (const call of file.modules) calls.set(call.name, { ...calls.get(call.name), ...call });
  }
  return calls;
}

async function readLockFile(tree: LinkedTree, path: string): Promise<ProjectSource['locked']> {
  if (!tree.files.has(path)) return null;
  const { locked = [] } = (await readDeclarations(tree, [path])).get(path) ?? {};
  return new Map(locked.map(({ source, version }) => [source, version]));
}
