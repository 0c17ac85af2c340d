import type { BigIntStats } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { listCheckout, type TreeItem } from '../workspace/walk-tree.js';
import type { Workspace } from '../workspace/workspaces.js';

/** By path, a stamp that any change alters. Unlike the modification time, no run can set ctime. */
export type Snapshot = ReadonlyMap<string, string>;

export async function takeSnapshot(workspace: Workspace): Promise<Snapshot> {
  const items = await listCheckout(workspace.repo);
  await waitForFileClockTick(join(workspace.root, 'clock'));
  return new Map(items.map(({ path, stats }) => [path, stampOf(stats)]));
}

export function changesSince(snapshot: Snapshot, items: TreeItem[]) {
  const present = new Set(items.map(({ path }) => path));
  return {
    deleted: [...snapshot.keys()].filter((path) => !present.has(path)),
    changed: items.filter(({ path, stats }) => snapshot.get(path) !== stampOf(stats)),
  };
}

function stampOf({ ino, mode, size, ctimeNs }: BigIntStats): string {
  return `${ino}:${mode}:${size}:${ctimeNs}`;
}

/** File times are coarse, and a change in the same tick as the checkout would go unseen. */
async function waitForFileClockTick(path: string): Promise<void> {
  const now = async () => {
    await writeFile(path, 'tick');
    return (await stat(path, { bigint: true })).ctimeNs;
  };
  const start = await now();
  while ((await now()) === start) await setTimeout(2);
}
