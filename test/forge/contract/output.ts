import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { createForge } from '#forge/create-forge';
import type { Subject } from './subject.js';

export function describeOutput(the: Subject) {
  describe('comments and statuses', () => {
    it('posts multibyte text up to its limit unharmed, and marks a comment that was edited', async () => {
      const pull = await the.repo.openPull();
      const body = 'é│a🙂\n"\\'.repeat(the.forge.commentLimit / 8);

      const id = await the.forge.createComment(pull.ref, body);
      await pull.editComment(await pull.comment('Nice', 'bob'), 'atlantis apply', 'alice');

      const [own, edited] = await the.forge.listComments(pull.ref);
      const createdAt = expect.closeTo(Date.now(), -5);
      expect(own).toMatchObject({ id, author: the.forge.botUser, createdAt, edited: false });
      expect(own.body === body, 'the body is unchanged').toBe(true);
      expect(edited).toMatchObject({ author: 'bob', body: 'atlantis apply', edited: true });
      expect(edited.id).toBeGreaterThan(id);
    });

    it('knows its own comments and issues though its user is misnamed', async () => {
      const misnamed = createForge({ ...the.rig.settings, user: 'someone-else' });
      const pull = await the.repo.openPull();
      await misnamed.createComment(pull.ref, 'Mine');
      const text = { title: 'Drift', body: 'Mine' };
      const issue = await misnamed.issues.open(the.repo.name, text);

      const [{ author }] = await misnamed.listComments(pull.ref);
      expect(await misnamed.ownLogin(the.repo.name)).toBe(author);
      expect(await misnamed.issues.listOpen(the.repo.name)).toContainEqual(issue);
      await misnamed.issues.edit(the.repo.name, issue.number, text, { close: true });
    });

    it('replaces a status, and shortens a long context as Atlantis does', async () => {
      const sha = await the.repo.push('statuses', {});
      const context = `atlantis/plan: ${'d'.repeat(300)}`;
      const set = (state, description) =>
        the.forge.setStatus(the.repo.name, sha, { context, state, description });

      await set('pending', 'Plan in progress...');
      await set('failure', 'x'.repeat(1000));

      const hash = createHash('sha256').update(context).digest('hex');
      expect(await the.repo.statuses(sha)).toEqual({
        [`${context.slice(0, 242)}-${hash.slice(0, 12)}`]: {
          state: 'failure',
          description: expect.stringMatching(/^x{137,252}\.\.\.$/),
        },
      });
    });
  });
}
