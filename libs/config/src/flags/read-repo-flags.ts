import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { AUTODISCOVER_MODES } from '../autodiscover.js';
import { type FilePattern, parseFilePattern } from '../file-pattern.js';
import type { RepoFlags } from '../repos/repo-keys.js';
import type { FlagName } from './flag-table.js';
import type { FlagValues } from './flag-values.js';

function readPatterns(values: FlagValues, name: FlagName): FilePattern[] | null {
  if (!values.isGiven(name)) return null;
  const lines = values.list(name);
  if (lines.every((line) => line.startsWith('!'))) {
    values.refuse(name, 'matches no file. Start with what to include, such as `**/*.tf`.');
  }
  return lines.flatMap((line) => {
    try {
      return parseFilePattern(line);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      values.refuse(name, `entry ${inlineCode(line)} ${error.message}.`);
      return [];
    }
  });
}

export function readRepoFlags(values: FlagValues): RepoFlags {
  return {
    autodiscoverMode: values.oneOf('autodiscover-mode', AUTODISCOVER_MODES),
    autoplanFiles: readPatterns(values, 'autoplan-file-list'),
    moduleUsers: readPatterns(values, 'autoplan-modules-from-projects'),
    disableLocking: values.boolean('disable-repo-locking'),
    includeUntracked: values.boolean('include-git-untracked-files'),
    parallelPlan: values.boolean('parallel-plan'),
    restrictFileList: values.boolean('restrict-file-list'),
  };
}
