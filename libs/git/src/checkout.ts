import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { UserError } from '#core/errors';
import { GitError } from './git-command.js';
import { assertFullShas } from './object-id.js';
import { Repository } from './repository.js';

/** Outranks the repository's .gitattributes, so that each file has the bytes that were reviewed. */
const NO_CONVERSIONS = '* -text -eol -ident -filter -working-tree-encoding\n';

/** Slips of old tools, which cannot change what a checkout holds. */
const HARMLESS_FAULTS = [
  'zeroPaddedFilemode',
  'zeroPaddedDate',
  'badFilemode',
  'badTimezone',
  'badDate',
  'badEmail',
  'badName',
  'missingEmail',
  'missingNameBeforeEmail',
  'missingSpaceBeforeDate',
  'missingSpaceBeforeEmail',
];

/** A checkout need not survive a power cut, and is written with all cores. */
const FOR_ONE_RUN = { 'core.fsync': 'none', 'checkout.workers': '0' };

const UNSAFE_TREE = /^error: (?:object \w+: (\w+: .*)|(invalid path .*))/m;

/**
 * Makes `dir`, which must be missing or empty, a shallow checkout of the commit that refers to
 * nothing outside itself. Throws `UserError` for a tree with `.git`, `..` or doubled entries.
 */
export async function checkoutPack(pack: Readable, commitSha: string, dir: string): Promise<void> {
  // An error that comes before git is started is met again when the stream is read.
  pack.on('error', () => {});
  try {
    assertFullShas(commitSha);
    const workTree = resolve(dir);
    const repository = await createShallow(workTree, commitSha);
    const strict = `--strict=${HARMLESS_FAULTS.map((fault) => `${fault}=ignore`).join(',')}`;
    await repository.quietly(['index-pack', '--stdin', strict], {
      input: pack,
      config: FOR_ONE_RUN,
    });
    await writeFile(join(repository.gitDir, 'HEAD'), `${commitSha}\n`);
    await repository.quietly(['read-tree', '--reset', '-u', `${commitSha}^{commit}`], {
      variables: { GIT_WORK_TREE: workTree },
      config: FOR_ONE_RUN,
    });
  } catch (error) {
    pack.destroy();
    const unsafe = error instanceof GitError ? UNSAFE_TREE.exec(error.stderr) : null;
    if (!unsafe) throw error;
    throw new UserError(
      `Commit ${commitSha.slice(0, 7)} cannot be checked out safely (${unsafe[1] ?? unsafe[2]}). Remove that entry and push again.`,
    );
  }
}

async function createShallow(workTree: string, commitSha: string): Promise<Repository> {
  await Repository.init(workTree, commitSha);
  const gitDir = join(workTree, '.git');
  await mkdir(join(gitDir, 'info'));
  await writeFile(join(gitDir, 'info', 'attributes'), NO_CONVERSIONS);
  await writeFile(join(gitDir, 'shallow'), `${commitSha}\n`);
  return new Repository(gitDir);
}
