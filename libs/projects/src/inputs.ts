import type { FilePattern } from '#config/file-pattern';
import { MatchBudget } from '#config/glob';
import { digestOf } from '#core/digest';
import type { Layout } from './layout.js';
import { matchFiles } from './when-modified.js';

export interface InputSources {
  dir: string;
  whenModified: readonly FilePattern[];
  extraFiles: readonly string[];
}

function findInputs(layout: Layout, { dir, whenModified, extraFiles }: InputSources): Set<string> {
  const { tree, modules } = layout;
  const { dirs, links } = modules.reachedFrom(dir);
  const inputs = matchFiles(whenModified, dir, tree.files, new MatchBudget());
  for (const owner of dirs) for (const file of layout.filesOf(owner)) inputs.add(file);

  const followed = new Set<string>();
  const follow = (path: string) => {
    const resolved = tree.resolve(path);
    for (const link of resolved.links) links.add(link);
    if (resolved.path === null || followed.has(resolved.path)) return;
    followed.add(resolved.path);
    for (const file of tree.files.under(resolved.path)) inputs.add(file);
  };
  for (const file of [...extraFiles, ...modules.units.inputsOf(dir)]) follow(file);
  // The loop also visits what `follow` adds, so links below a linked directory are followed too.
  for (const file of inputs) if (tree.source.entries.get(file)?.kind === 'symlink') follow(file);

  for (const link of links) inputs.add(link);
  return inputs;
}

/** Changes exactly when a file that can change the project's plan does. */
export function digestInputs(layout: Layout, sources: InputSources): string {
  const { entries } = layout.tree.source;
  const paths = [...findInputs(layout, sources)].toSorted();
  return digestOf(paths.map((path) => [path, entries.get(path)?.kind, entries.get(path)?.blobId]));
}
