import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { isCodeFile } from './config-file.js';
import { parentOf } from './paths.js';
import type { ProjectIndex } from './project-index.js';
import { repoFileNames } from './read-repo-file.js';

interface Pull {
  base: ProjectIndex;
  merged: ProjectIndex;
  /** Those that it changes. */
  files: readonly string[];
  configFile: string | null;
}

/** A pull that changes a project's code and also stops declaring it would be green with no plan. */
export async function refuseDroppedProjects({ base, merged, files, configFile }: Pull) {
  const names = repoFileNames(configFile);
  const repoFile = files.find((path) => names.includes(path));
  if (repoFile === undefined) return;

  const code = files.filter(isCodeFile);
  const edited = new Set(code.map(parentOf));
  const kept = new Set(merged.declaredProjects.map(({ dir }) => dir));
  const dropped = base.declaredProjects.filter(({ dir }) => edited.has(dir) && !kept.has(dir));
  if (dropped.length === 0) return;

  const discovered = new Set((await merged.findChanged(files)).map(({ project }) => project.dir));
  for (const project of dropped) {
    // A deleted directory gets a destroy plan instead.
    if (discovered.has(project.dir) || (await merged.inspect(project)).problem === 'missing')
      continue;
    throw new UserError(
      `This pull changes ${inlineCode(project.dir)} and also takes it out of ${inlineCode(repoFile)}, so that change would never be planned. Keep the project, or take it out first in a pull of its own.`,
    );
  }
}
