import { type FilePattern, parseFilePattern } from '#config/file-pattern';
import type { MatchBudget } from '#config/glob';
import { joinInside, type PathSet, ROOT } from './paths.js';

export const DEFAULT_WHEN_MODIFIED = [
  '**/*.tf*',
  '**/*.tofu',
  '**/*.tofu.json',
  '**/terragrunt.hcl',
  '**/.terraform.lock.hcl',
].map(parseFilePattern);

/** The files that a project's patterns select. For each file, the last matching pattern decides. */
export function matchFiles(
  patterns: readonly FilePattern[],
  dir: string,
  files: PathSet,
  budget: MatchBudget,
): Set<string> {
  const matches = new Set<string>();
  for (const pattern of patterns) {
    const base = joinInside(dir, pattern.base);
    if (base === null) continue;
    for (const file of files.under(base)) {
      if (!pattern.glob.matches(base === ROOT ? file : file.slice(base.length), budget)) continue;
      if (pattern.excludes) matches.delete(file);
      else matches.add(file);
    }
  }
  return matches;
}
