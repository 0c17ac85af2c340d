import { access, constants, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, UserError } from '#core/errors';

/** Throws unless this user could write the directory, or make it. Says whether it exists. */
export async function assertWritableDir(dir: string, flag: string): Promise<boolean> {
  const refuse = (cause: string | undefined): never => {
    throw new UserError(
      `This user cannot write in ${dir} (${cause}). Run this as the server's user, give it the directory, or correct ${flag}.`,
    );
  };
  const stats = await stat(dir).catch((error: unknown) =>
    codeOf(error) === 'ENOENT' ? null : refuse(codeOf(error)),
  );
  if (!stats) return assertWritableDir(dirname(dir), flag).then(() => false);
  if (!stats.isDirectory()) refuse('not a directory');
  await access(dir, constants.W_OK | constants.X_OK).catch((error: unknown) =>
    refuse(codeOf(error)),
  );
  return true;
}
