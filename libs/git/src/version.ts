import { UserError } from '#core/errors';
import { runGit } from './git-command.js';

/** The first with `merge-tree --write-tree`. */
const MINIMUM = '2.38';
const REMEDY = `Install git ${MINIMUM} or newer and put it on PATH: https://git-scm.com/downloads`;

export async function assertGitVersion(): Promise<void> {
  const result = await runGit(['version']).catch(() => null);
  const version = /\d+\.\d+(?:\.\d+)?/.exec(result?.stdout.toString() ?? '')?.[0];
  if (version === undefined) throw new UserError(`git is missing or does not run. ${REMEDY}`);
  if (version.localeCompare(MINIMUM, 'en', { numeric: true }) < 0) {
    throw new UserError(`git ${version} is too old to merge without a checkout. ${REMEDY}`);
  }
}
