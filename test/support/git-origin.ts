import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchDir } from './scratch-dir.js';

export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'Ada',
  GIT_AUTHOR_EMAIL: 'ada@example.test',
  GIT_AUTHOR_DATE: '@1700000000 +0000',
  GIT_COMMITTER_NAME: 'Ada',
  GIT_COMMITTER_EMAIL: 'ada@example.test',
  GIT_COMMITTER_DATE: '@1700000000 +0000',
};

export function gitIn(cwd: string, args: string[], input?: string | Buffer) {
  return execFileSync('git', args, { cwd, env: GIT_ENV, input, stdio: 'pipe' }).toString().trim();
}

/** A repository to fetch from, in a directory `root` that lasts as long as the test. */
export function createOrigin(...initOptions: string[]) {
  const root = scratchDir();
  const dir = join(root, 'origin');
  gitIn(root, ['init', '--initial-branch=main', ...initOptions, dir]);
  const git = (...args: string[]) => gitIn(dir, args);

  /** Commits on `parent`, or on the last commit. Null removes a file. */
  function commit(files: Record<string, string | Buffer | null>, parent?: string) {
    if (parent) git('checkout', '--detach', parent);
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      if (content === null) rmSync(join(dir, path));
      else writeFileSync(join(dir, path), content);
    }
    git('add', '--all');
    git('commit', '--allow-empty', '--message', 'Change');
    return git('rev-parse', 'HEAD');
  }

  /** Commits a tree that `git add` would refuse, or that some file systems cannot hold. */
  function commitRawTree(entries: { name: string | Buffer; content: string }[]) {
    const raw = entries.flatMap(({ name, content }) => [
      Buffer.from('100644 '),
      Buffer.from(name),
      Buffer.of(0),
      Buffer.from(gitIn(dir, ['hash-object', '-w', '--stdin'], content), 'hex'),
    ]);
    const hashTree = ['hash-object', '-w', '--literally', '-t', 'tree', '--stdin'];
    return git('commit-tree', '-m', 'Raw', gitIn(dir, hashTree, Buffer.concat(raw)));
  }

  return { root, dir, git, commit, commitRawTree, remote: { url: dir, authorization: '' } };
}
