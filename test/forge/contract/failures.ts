import { inspect } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { UnavailableError } from '#core/errors';
import { createForge, createForgeUsers } from '#forge/create-forge';
import { ForgeRefusedError } from '#forge/forge';
import type { Subject } from './subject.js';

const failureOf = (call) =>
  call.then(
    () => expect.unreachable('The call succeeded'),
    (error) => error,
  );

export function describeFailures(the: Subject) {
  describe('failures', () => {
    let pull;
    beforeAll(async () => {
      pull = await the.repo.openPull();
    });

    it.each([500, 502, 503, 408, 429, 401, 200, 'reset'] as const)(
      'takes an answer of %s with the wrong body for an outage, after one attempt',
      async (status) => {
        the.rig.api.fail({ status });

        await expect(the.forge.getPull(pull.ref)).rejects.toThrow(UnavailableError);
        expect(the.rig.api.calls).toHaveLength(1);
      },
    );

    it.each([429, 403, 503])('passes on how long a %s asks it to wait', async (status) => {
      the.rig.api.fail({ status, retryAfterSeconds: 7 });

      const error = await failureOf(the.forge.listComments(pull.ref));

      expect(error).toBeInstanceOf(UnavailableError);
      expect(error.retryAfterMs).toBe(7000);
    });

    it("pauses the bot for its own limit, and never for a signed-in user's", async () => {
      const pauses: number[] = [];
      const users = createForgeUsers(the.rig.settings, undefined, {
        admit: async () => {},
        pause: async (_account, ms) => void pauses.push(ms),
      });
      the.rig.api.fail({ status: 429, retryAfterSeconds: 7, times: Infinity });

      await expect(users.identify('token-of-a-user')).rejects.toThrow('429');
      await users.ownAccess(the.repo.name, 'token-of-a-user').catch(() => null);
      expect(pauses).toEqual([]);

      await expect(users.provenAccess(the.repo.name, 'bob')).rejects.toThrow('429');
      expect(pauses).toContain(7000);
    });

    it('gives up on a forge that does not answer', async () => {
      the.rig.api.stall();

      const error = await failureOf(createForge(the.rig.settings, 100).getPull(pull.ref));

      expect(error).toBeInstanceOf(UnavailableError);
      expect(error.message).toMatch(/did not answer GET .*timeout/);
    });

    it('does not post a comment again when its answer is lost', async () => {
      the.rig.api.fail({ method: 'POST', afterEffect: true });

      await expect(the.forge.createComment(pull.ref, 'Once')).rejects.toThrow(UnavailableError);

      expect(await pull.botComments()).toEqual(['Once']);
    });

    it('is refused what does not exist', async () => {
      const errors = await Promise.all([
        failureOf(the.forge.getPull({ ...pull.ref, number: 9999 })),
        failureOf(the.forge.listOpenPulls('acme/missing')),
        failureOf(the.forge.getBranchHead(the.repo.name, 'missing')),
      ]);

      expect(errors).toEqual(Array(3).fill(expect.any(ForgeRefusedError)));
      expect(errors.map(({ status }) => status)).toEqual([404, 404, 404]);
    });

    it.each([403, 422, 301])('takes %s for a refusal, and follows no redirect', async (status) => {
      the.rig.api.fail({ status, headers: { location: `${the.rig.api.url}/api/moved` } });

      const error = await failureOf(the.forge.createComment(pull.ref, 'Refused'));

      expect(error).toBeInstanceOf(ForgeRefusedError);
      expect(error.status).toBe(status);
      expect(the.rig.api.calls).toHaveLength(1);
    });

    it('never takes an outage for a "no"', async () => {
      the.rig.api.fail({ times: Infinity });

      const errors = await Promise.all([
        failureOf(the.forge.canWrite(the.repo.name, 'bob')),
        failureOf(the.forge.isTeamMember(the.repo.name, 'platform', 'bob')),
      ]);

      expect(errors).toEqual(Array(2).fill(expect.any(UnavailableError)));
    });

    it('sends no request for a name that would change its path', async () => {
      const status = { context: 'c', state: 'success', description: '' } as const;

      const errors = await Promise.all([
        failureOf(the.forge.listOpenPulls('acme/..')),
        failureOf(the.forge.gitRemote('acme/a/../b')),
        failureOf(the.forge.getBranchHead(the.repo.name, '..')),
        failureOf(the.forge.setStatus(the.repo.name, 'main', status)),
      ]);

      expect(errors).toEqual(Array(4).fill(expect.any(ForgeRefusedError)));
      expect(the.rig.api.calls).toEqual([]);
    });

    it('keeps the token out of its errors', async () => {
      const { settings } = the.rig;
      const getPull = (token) => failureOf(createForge({ ...settings, token }).getPull(pull.ref));

      const rejected = await getPull(`${settings.token}0`);
      const unsendable = await getPull(`${settings.token}\nx`);
      the.rig.api.fail({ status: 400, message: `Bad header: token ${settings.token}` });
      const echoed = await getPull(settings.token);
      the.rig.api.fail({ status: 'reset' });
      const cutOff = await getPull(settings.token);

      expect(rejected).toBeInstanceOf(UnavailableError);
      expect(echoed.message).toContain('Bad header');
      const printed = inspect([rejected, unsendable, echoed, cutOff], {
        depth: 20,
        showHidden: true,
      });
      expect(printed).not.toContain(settings.token);
    });
  });
}
