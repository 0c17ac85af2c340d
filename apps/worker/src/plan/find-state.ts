import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { engineWorkspaceOf } from '#core/engine-workspace';
import type { StateLocation } from '#core/run-gateway';
import type { Backend } from '#engine/backend-locators';
import { lineageOf, readStateOfPlan } from '#engine/lineage';
import { BACKEND_RECORD_FILE, locateState, parseBackendRecord } from '#engine/state-location';
import type { Env } from '../run/environment.js';
import { pullState } from '../run/query-engine.js';
import type { Run } from '../run/run.js';
import { isLinkFree, readPlainFile } from '../workspace/plain-files.js';

export async function findState(
  run: Run,
  variables: Env,
  planFile: Buffer | null,
): Promise<StateLocation> {
  const backend = await findBackend(run, planFile !== null);
  const location = locateRunState(run, backend, {
    ...run.env,
    ...variables,
    ...(await run.terragrunt?.notes.env()),
  });
  const state =
    planFile && ((await readStateOfPlan(planFile)) ?? (await pullState(run, variables)));
  return { ...location, lineage: lineageOf(state) };
}

export function locateRunState(run: Run, backend: Backend, env: Env) {
  const { pull, project, managedState } = run.spec;
  const forge = URL.canParse(pull.url) ? new URL(pull.url).hostname : '';
  return locateState({
    backend,
    env,
    workspace: engineWorkspaceOf(run.spec),
    owner: `${forge}/${pull.baseRepo}//${project.dir}`,
    managedAddress: managedState?.address ?? null,
    wipedDir: run.host.sandbox.confines ? null : run.host.workspaces.dir,
  });
}

/** The backend as `init` resolved it, from a `TF_DATA_DIR` on the host. */
export async function readBackendRecord(dataDir: string): Promise<Backend | null> {
  const record = await readPlainFile(join(dataDir, BACKEND_RECORD_FILE));
  return parseBackendRecord(record?.toString() ?? '');
}

async function findBackend(run: Run, hasPlan: boolean): Promise<Backend> {
  const backend = await readBackendRecord(run.workspace.data);
  if (backend) return backend;
  // With no backend block `init` records nothing. A workflow that runs no engine has no state to lose.
  const dir = run.onHost('.');
  const names = (await isLinkFree(dir)) ? await readdir(dir) : [];
  const usesEngine = hasPlan || names.some((name) => /\.(?:tf|tofu)(?:\.json)?$/.test(name));
  return { type: usesEngine ? 'local' : 'none', config: {} };
}
