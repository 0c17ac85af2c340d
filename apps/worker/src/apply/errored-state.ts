import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Run } from '../run/run.js';
import { readPlainFile } from '../workspace/plain-files.js';
import { listCheckout } from '../workspace/walk-tree.js';

/** What an engine leaves in its working directory when the backend will not take the state. */
const ERRORED_STATE = 'errored.tfstate';

/** One that is there before the apply came from the repository or the plan stage. */
export async function removeErroredStates(run: Run): Promise<void> {
  for (const path of (await findAll(run)).toReversed()) await rm(path, { recursive: true });
}

/** A wrapper such as Terragrunt runs the engine in another directory, so the whole checkout counts. */
export async function readErroredState(run: Run): Promise<Buffer | null> {
  const inProject = await readPlainFile(run.onHost(ERRORED_STATE));
  if (inProject) return inProject;
  for (const path of await findAll(run).catch(() => [])) {
    const elsewhere = await readPlainFile(path);
    if (elsewhere) return elsewhere;
  }
  return null;
}

async function findAll(run: Run): Promise<Buffer[]> {
  const items = await listCheckout(run.workspace.repo);
  return items.filter(({ path }) => basename(path) === ERRORED_STATE).map((one) => one.hostPath);
}
