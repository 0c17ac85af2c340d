import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { UserError } from '#core/errors';
import type { GitVariables } from './environment.js';
import { GitError } from './git-command.js';
import { assertFullShas, objectFormatOf } from './object-id.js';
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

/** A search for new deltas takes longer than copying what it would save. */
export const PACK_OBJECTS = ['pack-objects', '--revs', '--quiet', '--window=0'];

const UNSAFE_TREE = /^error: (?:object \w+: (\w+: .*)|(invalid path .*))/m;

/**
 * Makes `dir`, which must be missing or empty, a shallow checkout of the commit that refers to
 * nothing outside itself. Throws `UserError` for a tree with `.git`, `..` or doubled entries.
 */
export async function checkoutPack(pack: Readable, commitSha: string, dir: string): Promise<void> {
  // An error that comes before git is started is met again when the stream is read.
  pack.on('error', () => {});
  try {
    await unpack(await createShallow(dir, commitSha), pack, commitSha);
  } finally {
    pack.destroy();
  }
}

/**
 * The same from a mirror on this machine. Its files' objects are copied without being hashed again,
 * while the files are written.
 */
export async function checkoutFrom(objectsDir: string, commitSha: string, dir: string) {
  const repository = await createShallow(dir, commitSha);
  // Quoted, as a colon would part two directories.
  const variables = {
    GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${objectsDir.replace(/["\\]/g, '\\$&')}"`,
  };
  const options = { input: `${commitSha}\n`, variables, config: FOR_ONE_RUN };
  // The longest of them starts first.
  const copy = repository.quietly(
    [...PACK_OBJECTS, join(repository.gitDir, 'objects/pack/pack')],
    options,
  );
  const trees = repository.stream([...PACK_OBJECTS, '--stdout', '--filter=blob:none'], options);
  const ends = await Promise.allSettled([unpack(repository, trees, commitSha, variables), copy]);
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
}

async function unpack(
  repository: Repository,
  pack: Readable,
  commitSha: string,
  variables: GitVariables = {},
): Promise<void> {
  const strict = `--strict=${HARMLESS_FAULTS.map((fault) => `${fault}=ignore`).join(',')}`;
  const config = FOR_ONE_RUN;
  try {
    await repository.quietly(['index-pack', '--stdin', strict], { input: pack, variables, config });
    // A git that starts beside this and finds HEAD empty takes the directory for no repository.
    const head = join(repository.gitDir, 'HEAD');
    await writeFile(`${head}.lock`, `${commitSha}\n`);
    await rename(`${head}.lock`, head);
    await repository.quietly(['read-tree', '--reset', '-u', `${commitSha}^{commit}`], {
      variables: { ...variables, GIT_WORK_TREE: dirname(repository.gitDir) },
      config,
    });
  } catch (error) {
    const unsafe = error instanceof GitError ? UNSAFE_TREE.exec(error.stderr) : null;
    if (!unsafe) throw error;
    throw new UserError(
      `Commit ${commitSha.slice(0, 7)} cannot be checked out safely (${unsafe[1] ?? unsafe[2]}). Remove that entry and push again.`,
    );
  }
}

async function createShallow(dir: string, commitSha: string): Promise<Repository> {
  assertFullShas(commitSha);
  const workTree = resolve(dir);
  await initLikeTheLast(workTree, commitSha);
  const gitDir = join(workTree, '.git');
  await mkdir(join(gitDir, 'info'));
  await writeFile(join(gitDir, 'info', 'attributes'), NO_CONVERSIONS);
  await writeFile(join(gitDir, 'shallow'), `${commitSha}\n`);
  return new Repository(gitDir);
}

/** By file system and object format, which are all that `git init` finds out. */
const configs = new Map<string, Buffer>();

async function initLikeTheLast(workTree: string, commitSha: string): Promise<void> {
  const inGitDir = (name: string) => join(workTree, '.git', name);
  await mkdir(workTree, { recursive: true });
  const kind = `${(await stat(workTree)).dev} ${objectFormatOf(commitSha)}`;
  const config = configs.get(kind);
  if (config === undefined) {
    await Repository.init(workTree, commitSha);
    configs.set(kind, await readFile(inGitDir('config')));
    return;
  }
  const dirs = ['objects/pack', 'objects/info', 'refs/heads', 'refs/tags'];
  await Promise.all(dirs.map((dir) => mkdir(inGitDir(dir), { recursive: true })));
  await writeFile(inGitDir('config'), config);
  await writeFile(inGitDir('HEAD'), 'ref: refs/heads/master\n');
}
