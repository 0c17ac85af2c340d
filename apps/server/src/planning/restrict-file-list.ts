import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import type { ProjectRef } from '#core/project';
import type { Survey } from './survey.js';

/** Under `--restrict-file-list`, a command may name any workspace of a directory that the pull changes. */
export async function refuseIfRestricted({ found }: Survey, project: ProjectRef): Promise<void> {
  const { merged, base, changed } = found;
  if (!merged.flags.restrictFileList) return;
  if (changed.some((one) => one.project.dir === project.dir)) return;
  // By directory alone, since a new `when_modified` gives a project other inputs without changing any.
  if (base && merged.filesDigest(project.dir) !== base.filesDigest(project.dir)) return;
  throw new UserError(
    `This pull changes nothing in ${inlineCode(project.dir)}, and the server has \`--restrict-file-list\`. Plan a project that it changes.`,
  );
}
