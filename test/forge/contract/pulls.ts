import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { git } from '../../support/forge/git.js';
import type { Subject } from './subject.js';

export function describePulls(the: Subject) {
  describe('pulls', () => {
    it('reads a pull the same alone and in the list, however its repository is spelled', async () => {
      const pull = await the.repo.openPull({ branch: 'feature/a#1', files: { a: '1' } });

      const read = await the.forge.getPull({ ...pull.ref, repo: the.repo.name.toUpperCase() });

      expect(read).toEqual({
        ...pull.ref,
        url: expect.stringContaining(`/${the.repo.name}/${the.dialect.pullPath}`),
        title: 'A change',
        description: '',
        author: 'alice',
        state: 'open',
        draft: false,
        headSha: await pull.head(),
        headBranch: 'feature/a#1',
        headRepo: the.repo.name,
        origin: 'branch',
        baseBranch: 'main',
        defaultBranch: 'main',
        labels: [],
        updatedAt: expect.closeTo(Date.now(), -5),
      });
      expect(await the.forge.listOpenPulls(the.repo.name)).toContainEqual(read);
      expect(await the.forge.getBranchHead(the.repo.name, 'feature/a#1')).toBe(read.headSha);
    });

    it('follows a pull from draft through close and reopen to merge', async () => {
      const pull = await the.repo.openPull({ files: { merged: '1' }, draft: true });
      const read = () => the.forge.getPull(pull.ref);
      expect(await read()).toMatchObject({ state: 'open', draft: true });

      await pull.markReady();
      await pull.close();
      expect(await read()).toMatchObject({ state: 'closed', draft: false });

      const before = await the.repo.head();
      await pull.reopen();
      const { interruptionId } = await the.forge.getHistory(pull.ref);
      await pull.merge();
      const merge = { commitSha: await the.repo.head(), by: 'alice', at: expect.any(Number) };
      expect(await read()).toMatchObject({ state: 'merged', merge });
      expect(await the.forge.getHistory(pull.ref)).toMatchObject({ interruptionId });
      expect(await the.forge.listMergedPulls(the.repo.name)).toContainEqual(
        expect.objectContaining({ number: pull.number, state: 'merged' }),
      );
      expect(await the.forge.getBranchHead(the.repo.name, 'main')).not.toBe(before);
      const open = await the.forge.listOpenPulls(the.repo.name);
      expect(open.map(({ number }) => number)).not.toContain(pull.number);
    });

    it('tells a pull from a fork', async () => {
      const pull = await the.repo.openPull({ via: 'fork', author: 'reader', files: { a: '2' } });
      const headSha = await pull.push({ a: '3' });

      const read = await the.forge.getPull(pull.ref);

      const headRepo = the.repo.name.replace('acme', 'reader');
      expect(read).toMatchObject({ origin: 'fork', author: 'reader', headRepo, headSha });
      expect(await the.forge.listOpenPulls(the.repo.name)).toContainEqual(read);
    });

    it('moves the time of a pull with a comment, a review and a push', async () => {
      const pull = await the.repo.openPull({ files: { a: '1' } });
      const updatedAt = async () => (await the.forge.getPull(pull.ref)).updatedAt;

      for (const act of [
        () => pull.comment('Hi'),
        () => pull.approve(),
        () => pull.push({ a: '2' }),
      ]) {
        const before = await updatedAt();
        await sleep(1050 - (Date.now() % 1000));
        await act();
        await expect.poll(updatedAt, { timeout: 10_000 }).toBeGreaterThan(before);
      }
    });

    it('gives a remote from which even a replaced commit can be fetched', async () => {
      const files = { link: { symlink: 'README.md' }, 'run.sh': { executable: 'true' } };
      const pull = await the.repo.openPull({ files: { ...files, 'README.md': null } });
      const replaced = await pull.head();
      await pull.amend({ a: '1' });
      const dir = await mkdtemp(join(tmpdir(), 'planlock-fetch-'));
      onTestFinished(() => rm(dir, { recursive: true }));
      await git(dir, ['init', '--bare']);

      const { url, authorization } = await the.forge.gitRemote(the.repo.name);

      expect(url).toBe(`${the.rig.settings.baseUrl}/${the.repo.name}.git`);
      await expect(git(dir, ['fetch', url, replaced])).rejects.toThrow(/Username/);
      await git(dir, ['fetch', url, replaced], { authorization });
      const tree = await git(dir, ['ls-tree', replaced, 'link', 'run.sh', 'README.md']);
      expect(tree).toMatch(/^120000 .*\tlink\n100755 .*\trun.sh$/);
    });
  });

  describe('history', () => {
    it('shows a close or a retarget that was undone, and nothing else, as an interruption', async () => {
      await the.repo.push('release', {});
      const pull = await the.repo.openPull({ files: { a: '1' } });
      const interruption = async () => (await the.forge.getHistory(pull.ref)).interruptionId;
      const atFirst = await interruption();

      await pull.comment('Hi');
      await pull.approve();
      await pull.amend({ a: '2' });
      expect(await interruption()).toBe(atFirst);

      await pull.close();
      await pull.reopen();
      const afterClose = await interruption();
      await pull.retarget('release', 'carol');
      await pull.retarget('main', 'carol');

      expect(new Set([atFirst, afterClose, await interruption()]).size).toBe(3);
      const { pushes } = await the.forge.getHistory(pull.ref);
      expect(pushes.map(({ user }) => user)).not.toContain('carol');
    });

    it('names who force-pushed a head', async () => {
      const pull = await the.repo.openPull({ files: { a: '1' } });
      await the.repo.push('main', { moved: '1' });
      await pull.mergeBase();

      const sha = await pull.rebase('bob');

      const { pushes } = await the.forge.getHistory(pull.ref);
      expect(pushes.at(-1)).toEqual({ user: 'bob', sha });
    });
  });
}
