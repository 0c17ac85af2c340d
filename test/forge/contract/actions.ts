import { describe, expect, it, vi } from 'vitest';
import { ForgeRefusedError } from '#forge/forge';
import type { Subject } from './subject.js';

export function describeActions(the: Subject) {
  describe('what the bot does to a pull', () => {
    it('reads labels, and reacts and folds once however often it is asked', async () => {
      const { actions } = the.forge;
      const { driver } = the.rig;
      const pull = await the.repo.openPull();
      await pull.label('No Autoplan');
      const id = await the.forge.createComment(pull.ref, 'An old plan');

      for (const _ of [1, 2]) {
        await actions.react(the.repo.name, id, 'eyes', pull.number);
        await actions.fold(the.repo.name, id, pull.number);
      }

      expect((await the.forge.getPull(pull.ref)).labels).toEqual(['No Autoplan']);
      expect(await driver.listReactions(the.repo.name, id)).toEqual(['eyes']);
      expect(await driver.isFolded(the.repo.name, id)).toBe(true);
      expect(await pull.botComments()).toEqual([
        expect.stringMatching(/^(?!.*Outdated.*Outdated).*An old plan/s),
      ]);
      await expect(actions.react(the.repo.name, id, 'no-such', pull.number)).rejects.toThrow(
        ForgeRefusedError,
      );
    });

    it('merges only the head that it names, and deletes a branch with a slash in its name', async () => {
      const { actions } = the.forge;
      const pull = await the.repo.openPull({
        branch: 'feature/merge-me',
        files: { 'merged.txt': 'First.\n' },
      });
      const older = await the.forge.getPull(pull.ref);
      const headSha = await pull.push({ 'merged.txt': 'Later.\n' });

      // Gitea refuses every merge while it checks a push for conflicts.
      const patiently = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });
      await patiently(() =>
        expect(actions.merge(older, 'squash')).rejects.toMatchObject({ status: 409 }),
      );
      await patiently(() => actions.merge({ ...older, headSha }, null));
      await actions.deleteBranch(the.repo.name, pull.branch);

      expect((await pull.read()).state).toBe('merged');
      await expect(the.forge.getBranchHead(the.repo.name, pull.branch)).rejects.toMatchObject({
        status: 404,
      });
    });
  });
}
