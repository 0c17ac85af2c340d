import { readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { digestOf } from '#core/digest';
import { changedOutputs, changedResources, hasChanges } from '#review/changes';
import type { PlanJson } from '#review/plan-json';
import { digestOfPlainFile } from '../workspace/plain-files.js';
import { listTree } from '../workspace/walk-tree.js';

/** Leaves out what differs between two runs of one plan: times, the state's serial, git's own files. */
export async function contentDigestOf(
  plan: PlanJson,
  dataDir: string,
  unit?: string,
): Promise<string> {
  const isIncidental = (path: string) => path === 'modules.json' || /(?:^|\/)\.git$/.test(path);
  return digestOf({
    resources: inAnyOrder(changedResources(plan)),
    outputs: Object.fromEntries(changedOutputs(plan)),
    // All that a refresh-only plan does.
    drift: hasChanges(plan) ? [] : inAnyOrder(plan.resource_drift),
    variables: plan.variables,
    // Provisioners and provider blocks act at apply, and show in no change.
    configuration: plan.configuration,
    modules: await contentsOf(join(dataDir, 'modules'), isIncidental),
    providers: await contentsOf(join(dataDir, 'providers'), (path) => path.endsWith('.lock')),
    ...(unit !== undefined && { unit }),
  });
}

function inAnyOrder(values: unknown[]): string[] {
  return values.map(digestOf).toSorted();
}

export async function contentsOf(dir: string, skip: (path: string) => boolean): Promise<unknown[]> {
  const contents: unknown[] = [];
  for (const { path, hostPath, stats } of await listTree(dir, skip)) {
    if (stats.isSymbolicLink()) contents.push({ path, link: await readlink(hostPath) });
    if (stats.isFile()) contents.push({ path, content: await digestOfPlainFile(hostPath) });
  }
  return contents;
}
