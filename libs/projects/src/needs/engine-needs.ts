import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { EngineName } from '#core/workflow';
import { configReader } from '../config-reader.js';
import { engineFilesIn } from '../engine-files.js';
import type { Layout } from '../layout.js';
import type { LinkedTree } from '../linked-tree.js';
import { parentOf, ROOT } from '../paths.js';
import { readHclNeeds, readJsonNeeds, UNKNOWN_NEEDS } from './file-needs.js';
import { moduleNeeds } from './module-needs.js';
import { isEngineVersionFile, readVersionFile, VERSION_FILES } from './version-files.js';

/** What a project's files say about one engine's version. */
export interface EngineNeed {
  /** The nearest version file that speaks of the engine. It is one of the project's inputs. */
  file: { path: string; constraint: string } | null;
  /** Of the project and its local modules. */
  requiredVersions: string[];
}

export type EngineNeeds = Record<EngineName, EngineNeed>;

const MAX_VERSION_FILE_BYTES = 16 * 1024;

const versionTexts = new LRUCache<string, string>({ max: 1000 });
const NO_NEEDS = { ...UNKNOWN_NEEDS, isReadable: true };
/** Few files say anything of the engine, and parsing is the cost. */
const readNeeds = configReader({
  hcl: async (text) => (text.includes('required_version') ? readHclNeeds(text) : NO_NEEDS),
  json: readJsonNeeds,
  missing: UNKNOWN_NEEDS,
});

async function textOf(tree: LinkedTree, path: string): Promise<string> {
  const target = tree.files.has(path) ? tree.resolve(path).path : null;
  const entry = target === null ? undefined : tree.source.entries.get(target);
  if (target === null || !entry || entry.kind === 'submodule') return '';
  const text =
    versionTexts.get(entry.blobId) ??
    (await tree.source.read([target])).get(target)?.toString('utf8', 0, MAX_VERSION_FILE_BYTES);
  versionTexts.set(entry.blobId, text);
  return text ?? '';
}

function upwards(dir: string): string[] {
  return dir === ROOT ? [ROOT] : [dir, ...upwards(parentOf(dir))];
}

async function nearestFile(tree: LinkedTree, dir: string, engine: EngineName) {
  for (const above of upwards(dir)) {
    for (const path of VERSION_FILES[engine].map((name) => posix.join(above, name))) {
      const constraint = readVersionFile(path, await textOf(tree, path), engine);
      if (constraint !== null) return { path, constraint };
    }
  }
  return null;
}

export async function findEngineNeeds(
  { tree, modules }: Layout,
  dir: string,
): Promise<EngineNeeds> {
  const paths = [...modules.reachedFrom(dir).dirs].map((one) => engineFilesIn(tree, one));
  const files = await readNeeds(tree, paths.flat());
  const byModule = paths.map((own) => new Map(own.map((p) => [p, files.get(p) ?? UNKNOWN_NEEDS])));
  const needOf = async (engine: EngineName) => ({
    file: await nearestFile(tree, dir, engine),
    requiredVersions: byModule.flatMap((own) => moduleNeeds(own, engine).requiredVersions),
  });
  return { terraform: await needOf('terraform'), opentofu: await needOf('opentofu') };
}

/** The directories with configuration below each changed version file, unless a nearer one hides it. */
export function versionFileUsers(
  { tree, modules }: Layout,
  changedFiles: Iterable<string>,
): [dir: string, file: string][] {
  return [...changedFiles].filter(isEngineVersionFile).flatMap((file) => {
    const hasOwn = (dir: string) => tree.files.has(posix.join(dir, posix.basename(file)));
    const dirs = new Set(Array.from(tree.files.under(parentOf(file), hasOwn), parentOf));
    return [...dirs]
      .filter((dir) => modules.hasConfiguration(dir))
      .map((dir): [string, string] => [dir, file]);
  });
}
