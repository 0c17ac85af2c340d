import { describe, expect, it } from 'vitest';
import { PAGE_SIZE, type Subject } from './subject.js';

const THREE_PAGES = PAGE_SIZE * 2 + 1;

export function describePaging(the: Subject) {
  describe('paging', () => {
    it('reads every comment, review and event of a long pull', async () => {
      await the.repo.push('paging', {});
      const pull = await the.repo.openPull({ files: { a: '1' } });
      const comments: number[] = [];
      const reviews: number[] = [];
      for (let count = 0; count < THREE_PAGES; count++) {
        comments.push(await pull.comment(`Comment ${count}`));
        reviews.push(await pull.approve());
        await pull.dismiss(reviews[count]);
      }
      const before = await the.forge.getHistory(pull.ref);

      await pull.retarget('paging');

      const listed = await the.forge.listComments(pull.ref);
      expect(listed.map(({ id }) => id)).toEqual(comments);
      expect((await the.forge.listReviews(pull.ref)).map(({ id }) => id)).toEqual(reviews);
      expect((await the.forge.getHistory(pull.ref)).interruptionId).not.toBe(before.interruptionId);
    });

    it('lists every open pull', async () => {
      const repo = await the.rig.createRepo();
      // A push is slow on Gitea, so a few branches make many pulls: one for each pair.
      const branches: string[] = [];
      const numbers: number[] = [];
      while (numbers.length < THREE_PAGES) {
        const branch = `branch-${branches.length}`;
        await repo.push(branch, { [branch]: '1' });
        for (const other of branches) {
          numbers.push((await repo.openPull({ branch, base: other })).number);
        }
        branches.push(branch);
      }

      const pulls = await the.forge.listOpenPulls(repo.name);

      expect(pulls.map(({ number }) => number).toSorted((a, b) => a - b)).toEqual(numbers);
    });
  });
}
