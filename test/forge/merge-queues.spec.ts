import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { UnavailableError } from '#core/errors';
import { createForge } from '#forge/create-forge';
import { ForgeRefusedError } from '#forge/forge';
import { startGithubRig, startGitlabRig } from '../support/forge/index.js';

const status = (state) => ({ context: 'atlantis/apply', state, description: state });

describe.each([
  ['GitHub', startGithubRig],
  ['GitLab', startGitlabRig],
])('the merge queues of %s', (_, startRig) => {
  let rig, forge;

  beforeAll(async () => {
    rig = await startRig({ pageSize: 1 });
    forge = createForge(rig.settings);
  });
  afterEach(() => rig.api.clear());
  afterAll(() => rig?.stop());

  it('takes a pull only at the head that is named, lists it in order and reports on its commit', async () => {
    const repo = await rig.createRepo();
    const opened = [
      await repo.openPull({ files: { a: '1' } }),
      await repo.openPull({ files: { b: '1' } }),
    ];
    const [one, two] = await Promise.all(opened.map(({ ref }) => forge.getPull(ref)));
    expect(await forge.queues.read(repo.name, 'main')).toBeNull();
    expect(await forge.queues.placeOf(one)).toBe('none');
    const queue = rig.driver.requireQueue(repo.name, 'main');

    const moved = forge.queues.add({ ...one, headSha: two.headSha }, null);
    await expect(moved).rejects.toThrow(ForgeRefusedError);
    await forge.queues.add(two, null);
    expect([await forge.queues.placeOf(one), await forge.queues.placeOf(two)]).toEqual([
      'outside',
      'queued',
    ]);
    await forge.queues.add(one, null);

    const { entries } = await forge.queues.read(repo.name, 'main');
    expect(entries).toMatchObject(
      [2, 1].map((number) => ({ number, commit: { sha: queue.entryOf(number).commit.sha } })),
    );
    await forge.queues.setStatus(repo.name, entries[0].commit, status('failure'));
    await forge.setStatus(repo.name, two.headSha, status('success'));
    expect(await repo.statuses(entries[0].commit.sha)).toMatchObject({
      'atlantis/apply': { state: 'failure' },
    });
    expect(await opened[1].statuses()).toMatchObject({ 'atlantis/apply': { state: 'success' } });

    // An outage must not look like a branch without a queue.
    rig.api.fail({ path: /graphql|merge_trains/, times: 2 });
    await expect(forge.queues.read(repo.name, 'main')).rejects.toThrow(UnavailableError);
    await expect(forge.queues.placeOf(one)).rejects.toThrow(UnavailableError);
  });
});

it("keeps a head's statuses in the GitLab pipeline that came before the train's", async () => {
  const rig = await startGitlabRig();
  onTestFinished(() => rig.stop());
  const forge = createForge(rig.settings);
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { a: '1' } });
  const before = await rig.driver.startPipeline(repo.name, pull.number);
  const train = rig.driver.requireQueue(repo.name, 'main');
  await train.add(pull.number);

  await forge.setStatus(repo.name, await pull.head(), status('success'));

  expect(rig.driver.gitlab.pipelinesFor(rig.driver.pull(repo.name, 1))).toMatchObject([
    { id: before.id, jobs: [{ status: 'success' }] },
    { id: train.pipelineOf(1).id, jobs: [] },
  ]);
});
