import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { UserError } from '#core/errors';
import { createOrigin, gitIn } from '../../../test/support/git-origin.js';
import { Mirror } from './mirror.js';

afterEach(() => {
  vi.unstubAllEnvs();
});

async function mirrorOf(origin, shas, name = 'mirror.git') {
  const mirror = new Mirror(join(origin.root, name));
  await mirror.fetch(origin.remote, shas);
  return mirror;
}

function diverged() {
  const origin = createOrigin();
  const fork = origin.commit({ 'a.tf': 'a', 'b.tf': 'b' });
  const head = origin.commit({ 'a.tf': 'head' });
  const base = origin.commit({ 'b.tf': 'base' }, fork);
  return { origin, fork, head, base };
}

async function mergedSha(mirror, base, head): Promise<string> {
  return (await mirror.merge(base, head)).sha;
}

describe('merge', () => {
  it('holds both sides, and has the same id in every mirror and every release', async () => {
    const { origin, head, base } = diverged();
    const mirror = await mirrorOf(origin, [base, head]);
    const other = await mirrorOf(origin, [head, base], 'other.git');

    const sha = await mergedSha(mirror, base, head);

    const files = await (await mirror.tree(sha)).read(['a.tf', 'b.tf']);
    expect([...files.values()].map(String)).toEqual(['head', 'base']);
    expect(await other.merge(base, head)).toEqual({ sha });
    expect(sha).toMatchInlineSnapshot(`"82f59bd00e48c9ed039f0db7d3fce81bd5345240"`);
  });

  it('survives a garbage collection', async () => {
    const { origin, head, base } = diverged();
    const mirror = await mirrorOf(origin, [base, head]);
    const sha = await mergedSha(mirror, base, head);

    gitIn(join(origin.root, 'mirror.git'), ['gc', '--prune=now']);

    expect(await mirror.commitsBetween(base, sha)).toEqual([head, sha]);
  });

  it('merges a head that equals the base', async () => {
    const { origin, base } = diverged();
    const mirror = await mirrorOf(origin, [base]);

    expect(await mirror.diff(base, await mergedSha(mirror, base, base))).toEqual([]);
  });

  it('names conflicts, whatever drivers the repository or the user set', async () => {
    const origin = createOrigin();
    const attributes = 'a* merge=union\nb* merge=mine\n';
    const fork = origin.commit({ '.gitattributes': attributes, 'a\n1': '0\n', 'b 2': '0\n' });
    const head = origin.commit({ 'a\n1': '1\n', 'b 2': '1\n' });
    const base = origin.commit({ 'a\n1': '2\n', 'b 2': '2\n' }, fork);
    const config = join(origin.root, '.gitconfig');
    writeFileSync(config, '[merge]\ndefault = mine\n[merge "mine"]\ndriver = true\n');
    mkdirSync(join(origin.root, 'git'));
    writeFileSync(join(origin.root, 'git/attributes'), '* merge=union\n');
    for (const name of ['HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, origin.root);
    for (const name of ['GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM']) vi.stubEnv(name, config);
    const mirror = await mirrorOf(origin, [base, head]);

    expect(await mirror.merge(base, head)).toEqual({ conflicts: ['a\n1', 'b 2'] });
  });

  it('tells the user about unrelated histories, but not about a commit never fetched', async () => {
    const { origin, base, head } = diverged();
    const orphan = origin.commitRawTree([{ name: 'x', content: 'x' }]);
    const mirror = await mirrorOf(origin, [base, orphan]);

    await expect(mirror.merge(base, orphan)).rejects.toThrow(UserError);
    await expect(mirror.merge(base, head)).rejects.toThrow(/git merge-base failed/);
  });
});

it('finds the fork point and the commits since', async () => {
  const { origin, fork, head, base } = diverged();
  const next = origin.commit({ 'c.tf': 'c' }, head);
  const mirror = await mirrorOf(origin, [base, next]);

  expect(await mirror.mergeBase(base, next)).toBe(fork);
  expect(await mirror.commitsBetween(base, next)).toEqual([head, next]);
  expect(await mirror.commitsBetween(base, fork)).toEqual([]);
});

it('lists renames as two changes, mode changes, and awkward names as they are', async () => {
  const origin = createOrigin();
  const awkward = '-dir/é "q"\t\n$(x).tf';
  const from = origin.commit({ 'old.tf': 'same', 'run.sh': 'same' });
  chmodSync(join(origin.dir, 'run.sh'), 0o755);
  const to = origin.commit({ 'old.tf': null, [awkward]: 'same' });
  const blob = origin.git('rev-parse', `${from}:old.tf`);
  const mirror = await mirrorOf(origin, [to]);

  expect(await mirror.diff(from, to)).toEqual([
    { path: awkward, before: null, after: `100644:${blob}` },
    { path: 'old.tf', before: `100644:${blob}`, after: null },
    { path: 'run.sh', before: `100644:${blob}`, after: `100755:${blob}` },
  ]);
});

describe('tree', () => {
  it('gives each kind of entry, and the exact bytes of those that exist', async () => {
    const origin = createOrigin();
    const binary = Buffer.alloc(300_000, Buffer.of(0, 10, 255));
    const first = origin.commit({ 'dir/a\tb': binary, empty: '', tool: 'x' });
    chmodSync(join(origin.dir, 'tool'), 0o755);
    symlinkSync('../outside', join(origin.dir, 'link'));
    mkdirSync(join(origin.dir, 'module'));
    origin.git('update-index', '--add', '--cacheinfo', `160000,${first},module`);
    const sha = origin.commit({});

    const tree = await (await mirrorOf(origin, [sha])).tree(sha);
    const files = await tree.read(['dir/a\tb', 'nowhere', 'empty', 'module', 'dir', 'link']);

    expect([...tree.entries].map(([path, { kind }]) => `${path} ${kind}`)).toEqual([
      'dir/a\tb file',
      'empty file',
      'link symlink',
      'module submodule',
      'tool executable',
    ]);
    expect([...files.keys()]).toEqual(['dir/a\tb', 'empty', 'link']);
    expect(files.get('dir/a\tb')!.equals(binary)).toBe(true);
    expect([String(files.get('empty')), String(files.get('link'))]).toEqual(['', '../outside']);
  });

  it('keeps files apart whose names are not UTF-8', async () => {
    const origin = createOrigin();
    const sha = origin.commitRawTree([
      { name: Buffer.of(0xfe), content: 'one' },
      { name: Buffer.of(0xff), content: 'two' },
    ]);

    const tree = await (await mirrorOf(origin, [sha])).tree(sha);

    const files = await tree.read([...tree.entries.keys()]);
    expect([...files.values()].map(String)).toEqual(['one', 'two']);
  });
});

describe('onlyBringsInBase', () => {
  async function judge(origin, previousSha, baseSha) {
    const pushedSha = origin.git('rev-parse', 'HEAD');
    const mirror = await mirrorOf(origin, [previousSha, pushedSha, baseSha]);
    return mirror.onlyBringsInBase({ previousSha, pushedSha, baseSha });
  }

  it.each(['merge', 'rebase'])('accepts a clean %s, though the base moved on', async (how) => {
    const { origin, head, base } = diverged();
    const laterBase = origin.commit({ 'c.tf': 'later' }, base);
    origin.git('checkout', '--detach', head);
    origin.git(how, base);

    expect(await judge(origin, head, laterBase)).toBe(true);
  });

  it('refuses a merge that hides an edit', async () => {
    const { origin, head, base } = diverged();
    origin.git('checkout', '--detach', head);
    origin.git('merge', '--no-commit', base);
    origin.commit({ 'a.tf': 'hidden' });

    expect(await judge(origin, head, base)).toBe(false);
  });

  it('refuses a resolved conflict', async () => {
    const { origin, head, base } = diverged();
    const clashing = origin.commit({ 'a.tf': 'clash' }, base);
    origin.git('checkout', '--detach', head);
    origin.git('merge', '--strategy-option=ours', clashing);

    expect(await judge(origin, head, clashing)).toBe(false);
  });

  it('refuses a push from or to an unrelated history', async () => {
    const { origin, head, base } = diverged();
    const orphan = origin.commitRawTree([{ name: 'x', content: 'x' }]);
    expect(await judge(origin, orphan, base)).toBe(false);

    origin.git('checkout', '--detach', orphan);
    expect(await judge(origin, head, base)).toBe(false);
  });
});

it.each(['main', 'abc1234', '--output=x', `${'a'.repeat(40)}^`])(
  'takes no %s for a commit id',
  async (name) => {
    const { origin, base } = diverged();
    const mirror = await mirrorOf(origin, [base]);

    await expect(mirror.fetch(origin.remote, [name])).rejects.toThrow('not a full commit id');
    await expect(mirror.diff(name, base)).rejects.toThrow('not a full commit id');
    await expect(mirror.merge(base, name)).rejects.toThrow('not a full commit id');
    expect(() => mirror.exportCommit(name)).toThrow('not a full commit id');
  },
);
