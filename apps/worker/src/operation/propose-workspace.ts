import { join } from 'node:path';
import { digestOf } from '#core/digest';
import { engineWorkspaceOf, refuseUnclearWorkspace } from '#core/engine-workspace';
import { UserError } from '#core/errors';
import { DEFAULT_WORKSPACE } from '#core/project';
import type { PlanResult, PlanRunSpec, RunGateway } from '#core/run-gateway';
import { initArgs } from '#engine/commands';
import { findWorkspaces, WORKSPACE_LIST_ARGS } from '#engine/operations';
import { secretsOfVariable } from '#review/secret-names';
import { freezeFiles } from '../bundle/freeze.js';
import { takeSnapshot } from '../bundle/snapshot.js';
import { locateRunState, readBackendRecord } from '../plan/find-state.js';
import type { Run } from '../run/run.js';
import {
  BACKEND_DIR,
  backendEnv,
  isolateBackend,
  layOut,
  type BackendAlone,
} from './backend-alone.js';
import { planOf } from './operation-plans.js';
import { sealOperation } from './seal-operation.js';

const MAX_LIST_BYTES = 4 * 1024 * 1024;

/** Null if the workspace exists, or if only the plan stage itself can find out. */
export async function findMissingWorkspace(run: Run, spec: PlanRunSpec) {
  const workspace = engineWorkspaceOf(spec);
  const backend = workspace === DEFAULT_WORKSPACE ? null : await isolateBackend(run, spec);
  if (!backend) return null;
  const engine = [run.view.engineBinary, await layOut(run, backend)] as const;
  const env = backendEnv(run, run.env);
  // It may fail to write an empty default state, and the backend is set up all the same.
  await run.exec([...engine, ...initArgs(backend.args)], env, {});
  const list = await run.exec([...engine, ...WORKSPACE_LIST_ARGS], env, {
    captureBytes: MAX_LIST_BYTES,
  });
  const names = list.exitCode === 0 ? findWorkspaces(list.captured ?? '') : [];
  return names.length === 0 || names.includes(workspace) ? null : backend;
}

/** What a plan run gives in place of a plan, while the backend lacks its workspace. */
export async function proposeWorkspace(
  run: Run,
  spec: PlanRunSpec,
  gateway: RunGateway,
): Promise<PlanResult | null> {
  const missing = await findMissingWorkspace(run, spec);
  if (!missing) return null;
  refuseUnclearWorkspace(spec);
  const { encrypts, ...backend } = missing;
  const { workspace } = spec.project;
  const texts = Object.values(backend.files);
  const runsProgram = [...texts, ...backend.args].some((text) => /\bexec"?\s*[={:]/.test(text));
  if (encrypts || runsProgram) {
    const why = encrypts
      ? "the configuration's encryption block"
      : "a program that the backend's exec names";
    throw new UserError(
      `The backend has no workspace ${workspace}, and creating it takes ${why}. Run "workspace new ${workspace}" by hand, then plan again.`,
    );
  }
  const resolved = await readBackendRecord(join(run.workspace.home, BACKEND_DIR, 'data'));
  if (!resolved) return null;

  const result = await sealOperation(run, spec, gateway, {
    plan: planOf([]),
    text: describe(run, backend),
    files: await freezeFiles(
      run.workspace,
      await takeSnapshot(run.workspace),
      run.host.settings.limits,
    ),
    state: { ...locateRunState(run, resolved, run.env), lineage: null },
    contentDigest: digestOf({ createsWorkspace: backend }),
    verified: true,
    manifest: { backend, variables: { options: [], env: {} } },
  });
  return { ...result, createsWorkspace: true };
}

/** Teaches the redactor whatever in it looks like a secret. */
function describe(run: Run, { files, args }: BackendAlone): string {
  const settings = args
    .map((arg) => arg.replace('-backend-config=', ''))
    .filter((one) => one.includes('='));
  const parts = [...Object.values(files), ...settings].map((part) => part.trim());
  for (const [, name = '', value = ''] of parts
    .join('\n')
    .matchAll(/\b(\w+)"?\s*[=:]\s*"?([^"\n]+)/g))
    run.redactor.learn(secretsOfVariable(name, value));
  return ['The run that creates it gets apply credentials, and only this:', ...parts].join('\n\n');
}
