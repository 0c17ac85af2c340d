import { expect, it, onTestFinished } from 'vitest';
import { MergeFinder } from '#server/planning/merge-finder';
import { openStorage } from '#server/storage';
import { releasedDataDir } from './releases.js';

it('leaves alone a pull that was merged unseen before the upgrade', async () => {
  const before = Date.now() - 5000;
  const { database } = await openStorage(releasedDataDir(), 'server', Date.now());
  onTestFinished(() => database.close());
  const [unused, installation] = [null as any, { installedAt: 0 } as any];
  const runtime = { settings: { repoConfig: { repos: [] } } } as any;
  const finder = new MergeFinder(database, unused, unused, installation, runtime);
  const isOurs = (at: number) => {
    const pull = { baseBranch: 'main', defaultBranch: 'main', merge: { at } } as any;
    return database.read((tx) => finder.isOurs(tx, 'host/acme/infra', pull));
  };

  expect([await isOurs(before), await isOurs(Date.now())]).toEqual([false, true]);
});
