import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ForgeRefusedError } from '#forge/forge';
import { createForge } from '#forge/create-forge';
import { BOT, startGiteaRig } from '../support/forge/index.js';

let rig, forge, repo;

beforeAll(async () => {
  rig = await startGiteaRig({ pageSize: 2 });
  forge = createForge(rig.settings);
  repo = await rig.createRepo();
});
afterAll(() => rig?.stop());

const callAs = (user, method, path, body?) =>
  rig.driver.users[user].call(method, `/repos/${repo.name}${path}`, body);

it('does not take an AGit pull, which a reader can open, for a branch', async () => {
  const pull = await repo.openPull({ via: 'agit', author: 'reader', branch: 'main' });
  const headSha = await pull.push({ a: '1' });

  const expected = { number: pull.number, origin: 'ref', author: 'reader', headSha };
  expect(await forge.getPull(pull.ref)).toMatchObject(expected);
  expect(await forge.listOpenPulls(repo.name)).toContainEqual(expect.objectContaining(expected));
});

it('reads the new head of a pull that was closed, pushed to and reopened', async () => {
  const pull = await repo.openPull({ files: { a: '1' } });
  await pull.close();
  const headSha = await pull.push({ a: '2' });
  await pull.reopen();

  expect(await forge.getPull(pull.ref)).toMatchObject({ state: 'open', headSha });
});

it('remembers who made an ordinary push', async () => {
  const pull = await repo.openPull({ files: { a: '1' } });
  const sha = await pull.push({ a: '2' }, 'carol');

  expect((await forge.getHistory(pull.ref)).pushes.at(-1)).toEqual({ user: 'carol', sha });
});

it('reads past pages that Gitea leaves empty', async () => {
  const pull = await repo.openPull({ files: { a: '1' } });
  const before = await forge.getHistory(pull.ref);
  // The bot may not see pending reviews or their comments, but they take up places in the pages.
  const comments = [{ path: 'a', body: 'Hm', new_position: 1 }];
  for (const user of ['alice', 'carol', 'reader']) {
    const review = { event: 'PENDING', body: 'Hm', comments: [...comments, ...comments] };
    await callAs(user, 'POST', `/pulls/${pull.number}/reviews`, review);
  }
  const id = await pull.requestChanges('bob');
  await pull.close();

  expect(await forge.listReviews(pull.ref)).toMatchObject([{ id }]);
  expect((await forge.getHistory(pull.ref)).interruptionId).not.toBe(before.interruptionId);
});

it('lets an approval lapse when its author is asked to review again', async () => {
  const pull = await repo.openPull();
  await pull.approve('bob');

  await callAs('alice', 'POST', `/pulls/${pull.number}/requested_reviewers`, {
    reviewers: ['bob'],
  });

  expect(await forge.listReviews(pull.ref)).toMatchObject([{ standing: 'dismissed' }]);
});

it("learns from a comment's webhook whether its author can write", async () => {
  const pull = await repo.openPull();
  const saysOf = async (user) => {
    const id = await pull.comment('atlantis apply', user);
    const delivery = await rig.webhooks.waitFor(({ payload }) => payload.comment?.id === id);
    return forge.readWebhook(delivery).event.authorCanWrite;
  };

  expect([await saysOf('bob'), await saysOf('reader')]).toEqual([true, false]);
});

it('leaves only our own status out of the required checks, on any page', async () => {
  const guarded = await rig.createRepo();
  await guarded.protect('main', { contexts: ['ci/*', 'lint', 'atlantis/apply'] });
  const pull = await guarded.openPull({ files: { a: '1' } });
  const states = ['failure', 'success', 'skipped', 'success', 'pending'];
  for (const [index, state] of states.entries()) await pull.setStatus(`ci/unit/${index}`, state);
  const read = await forge.getPull(pull.ref);

  const obstacles = await forge.findMergeObstacles(read, (name) => name === 'atlantis/apply');

  expect(obstacles.map(({ context }) => context).toSorted()).toEqual([
    'ci/unit/0',
    'ci/unit/4',
    'lint',
  ]);
});

describe('access that comes from teams', () => {
  async function createOrgRepo(org, teams) {
    const { admin } = rig.driver;
    await admin.createOrg(org);
    const name = await admin.createRepo(org, 'infra');
    for (const [team, access, members] of teams) await admin.createTeam(org, team, members, access);
    await admin.addCollaborator(name, BOT, 'write');
    await admin.addCollaborator(name, 'alice', 'write');
    return name;
  }

  const answersFor = (name) =>
    Promise.all(['alice', 'bob', 'reader', 'outsider'].map((user) => forge.canWrite(name, user)));

  it('is known when no team only reads', async () => {
    const name = await createOrgRepo('writing', [['devs', 'write', ['bob']]]);

    expect(await answersFor(name)).toEqual([true, true, false, false]);
  });

  it('is not guessed when a team that only reads is hidden from the bot', async () => {
    const name = await createOrgRepo('hidden', [
      ['devs', 'write', ['bob']],
      ['guests', 'read', ['reader']],
    ]);

    expect(await answersFor(name)).toEqual([null, null, null, false]);
    await expect(forge.isTeamMember(name, 'devs', 'bob')).rejects.toThrow(ForgeRefusedError);
  });

  it('is known for the members of a writing team that the bot is in', async () => {
    const name = await createOrgRepo('member', [
      ['devs', 'write', ['bob', BOT]],
      ['guests', 'read', ['reader', 'bob']],
    ]);

    expect(await answersFor(name)).toEqual([null, true, null, false]);
    await expect(forge.isTeamMember(name, 'guests', 'bob')).rejects.toThrow(ForgeRefusedError);

    await rig.driver.admin.addCollaborator(name, BOT, 'admin');
    expect(await answersFor(name)).toEqual([true, true, null, false]);
  });

  it('is known for every writer when the bot is in the teams that only read', async () => {
    const name = await createOrgRepo('visible', [
      ['devs', 'write', ['bob']],
      ['guests', 'read', ['reader', BOT]],
    ]);

    expect(await answersFor(name)).toEqual([true, true, null, false]);
  });

  it('does not come from a team that writes pulls but only reads code', async () => {
    const name = await createOrgRepo('triage', [['devs', 'write', ['bob', BOT]]]);
    const { admin } = rig.driver;
    const team = await admin.call('POST', '/orgs/triage/teams', {
      name: 'triage',
      permission: 'write',
      includes_all_repositories: true,
      units_map: { 'repo.code': 'read', 'repo.pulls': 'write' },
    });
    await admin.call('PUT', `/teams/${team.id}/members/reader`);
    expect(await forge.canWrite(name, 'reader')).not.toBe(true);

    await admin.addCollaborator(name, BOT, 'admin');

    expect(await forge.canWrite(name, 'reader')).not.toBe(true);
  });

  it("plays no part in a person's own repository", async () => {
    const { admin, users } = rig.driver;
    await users.alice.call('POST', '/user/repos', { name: 'own', private: true });
    await admin.addCollaborator('alice/own', BOT, 'write');
    await admin.addCollaborator('alice/own', 'bob', 'write');
    await admin.addCollaborator('alice/own', 'reader', 'read');

    expect(await answersFor('alice/own')).toEqual([true, true, false, false]);
  });
});
