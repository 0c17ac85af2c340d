import { describe, expect, it } from 'vitest';
import { createForge } from '#forge/create-forge';
import type { Subject } from './subject.js';

const text = (body: string) => ({ title: 'Drift in app', body });

export function describeIssues(the: Subject) {
  describe("the bot's issues", () => {
    it('lists its own open ones over several pages, and rewrites and closes them', async () => {
      const { issues } = the.forge;
      const { name } = the.repo;
      const token = the.rig.driver.tokenOf('alice');
      const alice = createForge({ ...the.rig.settings, user: 'alice', token });
      await alice.issues.open(name, text('Not the bot’s'));
      const [closed, rewritten] = [
        await issues.open(name, text('First')),
        await issues.open(name, text('Second')),
      ];
      const kept = [await issues.open(name, text('Third')), await issues.open(name, text('Größe'))];

      await issues.edit(name, rewritten.number, text('Rewritten'));
      for (const _ of [1, 2]) await issues.edit(name, closed.number, text('Done'), { close: true });

      const open = (await issues.listOpen(name)).toSorted((a, b) => a.number - b.number);
      expect(open).toEqual([{ ...rewritten, body: 'Rewritten' }, ...kept]);
      expect(kept[1]).toMatchObject({ body: 'Größe', url: expect.stringMatching(/issues\/\d+$/) });
    });

    it('names the default branch', async () => {
      expect(await the.forge.getDefaultBranch(the.repo.name)).toBe('main');
    });
  });
}
