import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { UserError } from '#core/errors';
import { createOrigin, gitIn } from '../../../test/support/git-origin.js';
import { checkoutFrom, checkoutPack } from './checkout.js';
import { Mirror } from './mirror.js';

const MIRROR = 'a: "mirror".git';

async function prepare(origin, sha) {
  const mirror = new Mirror(join(origin.root, MIRROR));
  await mirror.fetch(origin.remote, [sha]);
  return { mirror, dir: join(origin.root, 'run', 'checkout') };
}

describe.each([
  ['a pack', (mirror, sha, dir) => checkoutPack(mirror.exportCommit(sha), sha, dir)],
  ['a mirror', (mirror, sha, dir) => checkoutFrom(mirror.objectsDir, sha, dir)],
])('from %s', (_, checkOut) => {
  it.each(['sha1', 'sha256'])('checks out one %s commit that stands alone', async (format) => {
    const origin = createOrigin(`--object-format=${format}`);
    const old = origin.commit({ 'removed.txt': 'history', 'run.sh': 'true' });
    fs.chmodSync(join(origin.dir, 'run.sh'), 0o755);
    fs.symlinkSync('app/big.bin', join(origin.dir, 'link'));
    const big = randomBytes(2_000_000);
    const sha = origin.commit({ 'removed.txt': null, 'app/big.bin': big });
    const { mirror, dir } = await prepare(origin, sha);

    // Only the first checkout of its kind is begun by `git init`.
    await checkOut(mirror, sha, join(origin.root, 'first'));
    await checkOut(mirror, sha, dir);

    fs.rmSync(join(origin.root, MIRROR), { recursive: true });
    expect(fs.readFileSync(join(dir, 'link')).equals(big)).toBe(true);
    expect(fs.statSync(join(dir, 'run.sh')).mode & 0o100).toBe(0o100);
    expect(gitIn(join(dir, 'app'), ['rev-parse', 'HEAD'])).toBe(sha);
    expect(gitIn(dir, ['log', '--format=%H'])).toBe(sha);
    expect(gitIn(dir, ['status', '--porcelain', '--branch'])).toBe('## HEAD (no branch)');
    expect(gitIn(dir, ['fsck'])).toBe('');
    const objects = gitIn(dir, ['cat-file', '--batch-check', '--batch-all-objects']);
    expect(objects).not.toContain(old);
    expect(objects).not.toContain(origin.git('rev-parse', `${old}:removed.txt`));
    expect(fs.readFileSync(join(dir, '.git/config'), 'utf8')).not.toContain(origin.root);
  });

  it('writes the committed bytes, whatever .gitattributes asks', async () => {
    const origin = createOrigin();
    const sha = origin.commitRawTree([
      {
        name: '.gitattributes',
        content: '*.tf text eol=crlf ident working-tree-encoding=UTF-16\n',
      },
      { name: 'main.tf', content: '# $Id$\n' },
    ]);
    const { mirror, dir } = await prepare(origin, sha);

    await checkOut(mirror, sha, dir);

    expect(fs.readFileSync(join(dir, 'main.tf'), 'utf8')).toBe('# $Id$\n');
  });

  it.each([[['.git']], [['.GIT']], [['.g\u200cit']], [['..']], [['twice', 'twice']]])(
    'refuses a tree with the entries %j',
    async (names) => {
      const origin = createOrigin();
      const sha = origin.commitRawTree(names.map((name, i) => ({ name, content: `${i}` })));
      const { mirror, dir } = await prepare(origin, sha);

      await expect(checkOut(mirror, sha, dir)).rejects.toThrow(UserError);
      expect(fs.readdirSync(dir)).toEqual(['.git']);
    },
  );
});

it('fails on a pack that is cut off, is no pack, or holds another commit', async () => {
  const origin = createOrigin();
  const [first, second] = [origin.commit({ a: '1' }), origin.commit({ a: '2' })];
  const { mirror, dir } = await prepare(origin, second);
  const pack = await buffer(mirror.exportCommit(first));
  const checkout = (bytes, sha, name) => checkoutPack(Readable.from([bytes]), sha, join(dir, name));

  await expect(checkout(pack.subarray(0, -30), first, 'cut')).rejects.toThrow('early EOF');
  await expect(checkout(randomBytes(1e6), first, 'noise')).rejects.toThrow('pack signature');
  await expect(checkout(pack, second, 'other')).rejects.toThrow('git read-tree failed');
});

it("passes on the error of the pack's source", async () => {
  const origin = createOrigin();
  const { mirror, dir } = await prepare(origin, origin.commit({ a: '1' }));
  const unknown = 'a'.repeat(40);

  await expect(checkoutPack(mirror.exportCommit(unknown), unknown, dir)).rejects.toThrow(
    'git pack-objects failed',
  );
});
