import { mkdir, rm } from 'node:fs/promises';

/** An empty private directory for as long as `work` lasts. What a killed process left is removed. */
export async function withWorkDir<T>(dir: string, work: () => Promise<T>): Promise<T> {
  const remove = () => rm(dir, { recursive: true, force: true });
  await remove();
  await mkdir(dir, { mode: 0o700 });
  return work().finally(remove);
}
