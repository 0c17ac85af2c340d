import { describe, expect, it } from 'vitest';
import { createForge } from '#forge/create-forge';
import type { Subject } from './subject.js';

export function describeWebhooks(the: Subject) {
  async function readingsOf(act) {
    const since = the.repo.deliveries().length;
    await act();
    return the.repo
      .deliveries()
      .slice(since)
      .map((delivery) => the.forge.readWebhook(delivery));
  }

  const event = (fields) => ({
    outcome: 'event',
    event: { repo: the.repo.name, host: '127.0.0.1', ...fields },
  });

  async function pushDelivery() {
    const sha = await the.repo.push('signed', {});
    return the.rig.webhooks.waitFor(({ payload }) => payload.after === sha);
  }

  function signedAgain({ headers }, text) {
    const signatures = the.dialect.sign(the.rig.settings.webhookSecret, text, headers);
    return { headers: { ...headers, ...signatures }, body: Buffer.from(text) };
  }

  describe('webhooks', () => {
    it('names who opened a pull and who pushed to it', async () => {
      let pull, sha;
      const opening = await readingsOf(async () => (pull = await the.repo.openPull()));
      const { number, branch } = pull;
      const opened = { user: 'alice', sha: await pull.head() };
      expect(opening).toContainEqual(event({ kind: 'pull', number, push: opened }));

      const pushing = await readingsOf(async () => (sha = await pull.push({ a: '1' }, 'carol')));

      const push = { user: 'carol', sha };
      expect(pushing).toContainEqual(event({ kind: 'pull', number, push }));
      expect(pushing).toContainEqual(event({ kind: 'branch', branch, push }));
    });

    it('gives a comment only when it is new, and a plain hint for all else on a pull', async () => {
      const pull = await the.repo.openPull();
      const { number } = pull;

      const created = await readingsOf(() => pull.comment('atlantis plan\r\n', 'bob'));

      const [comment] = await the.forge.listComments(pull.ref);
      const authorCanWrite = expect.toBeOneOf([true, null]);
      expect(created).toEqual([event({ kind: 'comment', number, comment, authorCanWrite })]);

      const others = await readingsOf(async () => {
        await pull.editComment(comment.id, 'atlantis apply');
        await pull.approve();
        await pull.requestChanges();
        await pull.review('comment');
        await pull.close();
        await pull.reopen();
      });

      expect(others).toEqual(Array(6).fill(event({ kind: 'pull', number, push: null })));
    });

    it('reports a deleted branch and ignores a tag', async () => {
      const sha = await the.repo.push('short/lived', {});

      const readings = await readingsOf(async () => {
        await the.repo.tag('v1', sha);
        await the.repo.deleteBranch('short/lived');
      });

      expect(readings).toMatchObject([
        { outcome: 'ignored' },
        event({ kind: 'branch', branch: 'short/lived', push: null }),
      ]);
    });

    it('believes nothing that is unsigned, altered or signed with another secret', async () => {
      const { headers, body } = await pushDelivery();
      const unsigned = Object.entries(headers).filter(([name]) => !name.includes('signature'));
      const withOtherSecret = createForge({ ...the.rig.settings, webhookSecret: 'other' });

      const readings = [
        the.forge.readWebhook({ headers: Object.fromEntries(unsigned), body }),
        the.forge.readWebhook({ headers, body: Buffer.concat([body, Buffer.from(' ')]) }),
        withOtherSecret.readWebhook({ headers, body }),
      ];

      expect(readings.map(({ outcome }) => outcome)).toEqual(Array(3).fill('bad-signature'));
    });

    it("leaves another forge's webhook alone, even with the same secret", async () => {
      const { settings } = the.rig;
      const other = createForge({
        ...settings,
        kind: settings.kind === 'gitea' ? 'github' : 'gitea',
      });

      expect(other.readWebhook(await pushDelivery())).toEqual({ outcome: 'not-mine' });
    });

    it('calls a signed payload malformed if its repository, commit or JSON is not valid', async () => {
      const delivery = await pushDelivery();
      const payload = JSON.parse(delivery.body.toString());
      const keys = the.dialect.repositoryKeys;
      const read = (text) => the.forge.readWebhook(signedAgain(delivery, text));
      const readWith = (change) => read(JSON.stringify({ ...payload, ...change }));
      const inRepository = (change) =>
        readWith({ [keys.repository]: { ...payload[keys.repository], ...change } });

      expect(readWith({}).outcome).toBe('event');
      expect(inRepository({ [keys.name]: 'a/b/c' }).outcome).toBe(
        the.dialect.hasNestedGroups ? 'event' : 'malformed',
      );
      const readings = [
        read('{'),
        read('null'),
        readWith({ after: payload.after.slice(0, 12) }),
        inRepository({ [keys.url]: 'nowhere' }),
        ...['acme/..', '../x', 'a/../c', '-a/b', 'a/b\n'].map((name) =>
          inRepository({ [keys.name]: name }),
        ),
      ];
      expect(readings.map(({ outcome }) => outcome)).toEqual(Array(9).fill('malformed'));
    });
  });
}
