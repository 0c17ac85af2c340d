import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { sha256 } from '#core/digest';
import { parseJson } from '#core/json';
import { isEngineFile, isLocalSource } from '#projects/config-file';
import {
  readHclNeeds,
  readJsonNeeds,
  UNKNOWN_NEEDS,
  type FileNeeds,
} from '#projects/needs/file-needs';
import { moduleNeeds, type ModuleNeeds } from '#projects/needs/module-needs';
import { isWithin } from '#sandbox/paths';
import type { Run } from '../run/run.js';
import { readPlainFile } from '../workspace/plain-files.js';
import { resolveInCheckout } from '../workspace/resolve-in-checkout.js';

/** What a project and the modules that are on disk need. */
export interface Configuration {
  providers: ModuleNeeds['providers'];
  /** The sources that are not local paths. */
  modules: string[];
  /** Some module comes from elsewhere, or may. */
  callsOut: boolean;
  isReadable: boolean;
}

const parsed = new LRUCache<string, FileNeeds>({ max: 20_000 });
const moduleManifest = z.object({
  Modules: z.array(z.object({ Source: z.string(), Dir: z.string() })),
});

/** A path as the run sees it, with links resolved. Null outside the checkout and `TF_DATA_DIR`. */
async function locate({ view, workspace }: Run, path: string) {
  const tree = isWithin(view.data, path) ? 'data' : 'repo';
  const real = await resolveInCheckout({ onHost: workspace[tree], asRunSeesIt: view[tree] }, path);
  if (real === null) return null;
  return { inRun: join(view[tree], real), onHost: join(workspace[tree], real) };
}

async function readNeeds(run: Run, path: string): Promise<FileNeeds> {
  const file = await locate(run, path);
  const content = file && (await readPlainFile(file.onHost));
  if (!content) return UNKNOWN_NEEDS;
  const isJson = path.endsWith('.json');
  const key = `${isJson}:${sha256(content)}`;
  const text = content.toString().replace(/^\uFEFF/, '');
  // V8's substrings keep the whole text alive, which the cache must not.
  const needs =
    parsed.get(key) ?? structuredClone(isJson ? readJsonNeeds(text) : await readHclNeeds(text));
  parsed.set(key, needs);
  return needs;
}

/** As the engine lists them, at any depth. */
export async function installedModules(run: Run): Promise<{ source: string; dir: string }[]> {
  const text = await readPlainFile(join(run.workspace.data, 'modules', 'modules.json'));
  const { data } = moduleManifest.safeParse(parseJson(text?.toString() ?? ''));
  return (data?.Modules ?? [])
    .filter(({ Source }) => Source !== '' && !isLocalSource(Source))
    .map(({ Source: source, Dir: dir }) => ({
      source,
      dir: dir.startsWith('/') ? dir : join(run.projectDir, dir),
    }));
}

/** Call this only while none of the run's processes is alive. */
export async function scanConfiguration(run: Run): Promise<Configuration> {
  const installed = await installedModules(run);
  const found: Configuration = {
    providers: [],
    modules: installed.map(({ source }) => source),
    callsOut: false,
    isReadable: true,
  };
  const seen = new Set<string>();
  const pending = [run.projectDir, ...installed.map(({ dir }) => dir)];
  for (const path of pending) {
    const dir = await locate(run, path);
    const names = dir && (await readdir(dir.onHost).catch(() => null));
    if (!names) found.isReadable = false;
    if (!dir || !names || seen.has(dir.inRun)) continue;
    seen.add(dir.inRun);
    const files = new Map<string, FileNeeds>();
    for (const name of names.filter(isEngineFile)) {
      files.set(name, await readNeeds(run, join(dir.inRun, name)));
    }
    const needs = moduleNeeds(files, run.spec.engine.name);
    found.providers.push(...needs.providers);
    found.isReadable &&= needs.isReadable;
    for (const source of needs.modules) {
      if (source !== null && isLocalSource(source)) {
        pending.push(join(dir.inRun, source.replaceAll('\\', '/')));
        continue;
      }
      found.callsOut = true;
      if (source !== null) found.modules.push(source);
    }
  }
  return found;
}
