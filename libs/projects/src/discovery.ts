import { posix } from 'node:path';
import { isInEngineCache } from './config-file.js';
import type { ModuleGraph } from './module-graph.js';
import { parentOf, ROOT } from './paths.js';

const AUTOPLAN_FILE = /\.(tf|tfvars|tofu)(\.json)?$|(^|\/)(terragrunt|\.terraform\.lock)\.hcl$/;

/** `listed` holds what `--autoplan-file-list` matches. Without it, Atlantis's default list counts. */
export function triggersPlan(file: string, listed?: ReadonlySet<string>): boolean {
  return (
    (listed?.has(file) ?? AUTOPLAN_FILE.test(file)) &&
    !/terraform\.tfstate|tflint\.hcl/.test(file) &&
    !isInEngineCache(file)
  );
}

/** The directory that Atlantis's conventions give a changed file to. It may not be a project. */
export function conventionalDir(file: string, modules: ModuleGraph): string {
  const dir = parentOf(file);
  if (posix.basename(dir) === 'env' && !modules.hasConfiguration(dir)) return parentOf(dir);
  return dirAboveModules(dir) ?? dir;
}

/** For a directory in or below one named `modules`: the one that holds that. */
export function dirAboveModules(dir: string): string | null {
  const segments = dir.split('/');
  const index = segments.indexOf('modules');
  return index === -1 ? null : segments.slice(0, index).join('/') || ROOT;
}
