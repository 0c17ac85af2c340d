import type { EngineName } from '#core/workflow';
import { isEngineFile } from './config-file.js';
import type { LinkedTree } from './linked-tree.js';

export function engineFilesIn(tree: LinkedTree, dir: string): string[] {
  return [...tree.files.under(dir, () => true)].filter(isEngineFile);
}

export const isOverride = (path: string) => /(^|[/_])override\.(tf|tofu)(\.json)?$/.test(path);

/** Terraform passes over `x.tofu`, and OpenTofu reads it in place of `x.tf`. Overrides come last. */
export function inLoadOrder(paths: string[], engine: EngineName): string[] {
  const tofuFiles = paths.filter((path) => /\.tofu(\.json)?$/.test(path));
  const unread = new Set(
    engine === 'terraform'
      ? tofuFiles
      : tofuFiles.map((path) => path.replace(/\.tofu(\.json)?$/, '.tf$1')),
  );
  return paths
    .filter((path) => !unread.has(path))
    .toSorted((a, b) => Number(isOverride(a)) - Number(isOverride(b)) || (a < b ? -1 : 1));
}
