import { createWriteStream } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { UnavailableError } from '#core/errors';
import type { RunGateway, RunSpec } from '#core/run-gateway';
import { checkoutFrom, checkoutPack } from '#git/checkout';
import { sealStream } from '#seal/cipher';
import type { RunHost } from '../run-host.js';
import type { Workspace } from '../workspace/workspaces.js';

interface Run {
  host: RunHost;
  spec: RunSpec;
  stop: AbortSignal;
  workspace: Workspace;
}

const PAUSE_MS = 1000;
const PATIENCE_MS = 10 * 60_000;

/** A server that restarts, or a store that is cut off, should not cost a run. */
export async function outlastOutage<T>(run: Run, work: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof UnavailableError) || performance.now() > deadline) throw error;
      const { runId } = run.spec.lease;
      if (attempt === 1) run.host.logger.warn({ runId }, `Waiting: ${error.message}`);
      await sleep(PAUSE_MS, undefined, { signal: run.stop });
    }
  }
}

/** Fills `dir`, which must be empty. A transfer that breaks off starts again. */
export function checkOutSource(run: Run, gateway: RunGateway, dir: string): Promise<void> {
  return outlastOutage(run, async () => {
    // All that an earlier attempt can have left: files are written once the pack is whole.
    await rm(join(dir, '.git'), { recursive: true, force: true });
    const { lease, commitSha } = run.spec;
    const objectsDir = await gateway.locateSource?.(lease);
    if (objectsDir) await checkoutFrom(objectsDir, commitSha, dir);
    else await checkoutPack(await gateway.readSource(lease), commitSha, dir);
  });
}

/** Goes through a file, so that a transfer which breaks off can start again. */
export async function download(run: Run, request: () => Promise<Readable>): Promise<Readable> {
  const path = join(run.workspace.root, 'download');
  await outlastOutage(run, async () => pipeline(await request(), createWriteStream(path)));
  const file = await open(path);
  await rm(path);
  return file.createReadStream();
}

/** Seals and stores what the run leaves. `produce` is called for each attempt. */
export function uploadBundle(
  run: Run,
  gateway: RunGateway,
  produce: () => Readable,
): Promise<void> {
  return outlastOutage(run, () => {
    const sealed = sealStream(produce(), run.spec.bundleKey);
    return gateway.writeBundle(run.spec.lease, sealed).finally(() => sealed.destroy());
  });
}
