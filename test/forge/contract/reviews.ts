import { describe, expect, it } from 'vitest';
import { ForgeRefusedError } from '#forge/forge';
import type { Subject } from './subject.js';

export function describeReviews(the: Subject) {
  describe('reviews', () => {
    it('gives verdicts with their commit, and tells a writer from a reader', async () => {
      const pull = await the.repo.openPull({ files: { a: '1' } });
      const commitSha = await pull.head();
      const byBob = await pull.approve('bob');
      await pull.review('comment', 'bob');
      const byReader = await pull.approve('reader');
      await pull.push({ a: '2' });

      const approval = { verdict: 'approved', commitSha, standing: 'stands' };
      expect(await the.forge.listReviews(pull.ref)).toEqual([
        { ...approval, id: byBob, author: 'bob', byWriter: true },
        { ...approval, id: byReader, author: 'reader', byWriter: false },
      ]);
    });

    it('lets no approval stand once it is dismissed or followed by another verdict', async () => {
      const pull = await the.repo.openPull({ files: { a: '1' } });
      await pull.dismiss(await pull.approve('carol'));
      await pull.approve('bob');
      const request = await pull.requestChanges('bob');

      expect(await the.forge.listReviews(pull.ref)).toMatchObject([
        { author: 'carol', standing: 'dismissed' },
        { author: 'bob', standing: 'superseded', verdict: 'approved' },
        { author: 'bob', standing: 'stands', verdict: 'changes-requested', byWriter: true },
      ]);

      await pull.dismiss(request);

      const standings = (await the.forge.listReviews(pull.ref)).map(({ standing }) => standing);
      expect(standings).toEqual(['dismissed', 'superseded', 'dismissed']);
    });
  });

  describe('merge obstacles', () => {
    it('finds one for a draft, a missing approval, requested changes and a required check', async () => {
      const repo = await the.rig.createRepo();
      const pull = await repo.openPull({ files: { a: '1' }, draft: true });
      const obstacles = async () =>
        the.forge.findMergeObstacles(await the.forge.getPull(pull.ref), () => false);
      expect(await obstacles()).toEqual([{ kind: 'draft' }]);

      await pull.markReady();
      await repo.protect('main', { contexts: ['ci'], approvals: 1 });
      await pull.setStatus('ci', 'success');
      await pull.setStatus('optional', 'failure');
      await pull.approve('reader');
      expect(await obstacles()).toHaveLength(1);

      await pull.approve('bob');
      expect(await obstacles()).toEqual([]);

      await pull.requestChanges('carol');
      expect(await obstacles()).toHaveLength(1);

      await pull.approve('carol');
      await pull.setStatus('ci', 'pending');
      expect(await obstacles()).toHaveLength(1);
    });

    it('leaves out our own required status, and no other', async () => {
      const repo = await the.rig.createRepo();
      const pull = await repo.openPull({ files: { a: '1' } });
      await repo.protect('main', { contexts: ['atlantis/apply', 'ci'] });
      await pull.setStatus('atlantis/apply', 'pending');
      await pull.setStatus('ci', 'pending');
      const obstacles = async (own) =>
        the.forge.findMergeObstacles(await the.forge.getPull(pull.ref), (name) => name === own);
      expect(await obstacles('atlantis/apply')).toEqual([{ kind: 'check', context: 'ci' }]);

      await pull.setStatus('ci', 'success');

      expect(await obstacles('atlantis/apply')).toEqual([]);
      expect(await obstacles('other')).toHaveLength(1);
    });
  });

  describe('access', () => {
    it('tells writers from everyone else, and notices a change', async () => {
      const repo = await the.rig.createRepo();
      const canWrite = (user) => the.forge.canWrite(repo.name, user);

      const answers = await Promise.all(
        ['bob', 'reader', 'outsider', 'no-such-user'].map(canWrite),
      );
      await repo.setAccess('bob', 'read');

      expect(answers).toEqual([true, false, false, false]);
      expect(await canWrite('bob')).toBe(false);
    });

    it('knows the members of a team, and refuses to guess about a team it cannot see', async () => {
      await the.rig.createTeam('platform', ['bob']);
      const isMember = (team, user) => the.forge.isTeamMember(the.repo.name, team, user);

      expect(await isMember('platform', 'bob')).toBe(true);
      expect(await isMember('platform', 'carol')).toBe(false);
      expect(await the.forge.listTeamsOf(the.repo.name, 'bob')).toContain('platform');
      expect(await the.forge.listTeamsOf(the.repo.name, 'carol')).not.toContain('platform');
      await expect(isMember('security', 'bob')).rejects.toThrow(ForgeRefusedError);
      await expect(isMember('security', 'bob')).rejects.toThrow(
        'cannot see the team acme/security',
      );
    });
  });
}
