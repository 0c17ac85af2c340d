import { inlineCode } from '#core/comment/inline-code';
import type { Target } from './survey.js';

export function explainTargetProblem(
  { problem, cycle, engineProblem, sourceProblem, project }: Target,
  wasApplied: boolean,
): string | null {
  const dir = inlineCode(project.dir);
  switch (problem) {
    case 'missing':
      return wasApplied
        ? `This pull has applied ${dir}, which now has no configuration, so what it created would be left behind. Bring the directory back, plan it with "-- -destroy" and apply that; then it can be removed.`
        : `${dir} has no Terraform files in this pull. Give \`-d\` a directory from the repository's root.`;
    case 'symlink':
      return `${dir} is, or passes through, a symbolic link. Credentials and locks go by the real directory, so name that instead.`;
    case 'cycle':
      return `${dir} depends on itself: ${inlineCode((cycle ?? []).join(' → '))}. Remove one of these dependencies.`;
    case 'no-engine':
      return `${dir} ${engineProblem}`;
    case 'source':
      return `${dir} cannot be planned. ${sourceProblem}`;
    case null:
      return null;
  }
}
