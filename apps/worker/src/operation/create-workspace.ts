import { mkdir } from 'node:fs/promises';
import { initArgs } from '#engine/commands';
import { newWorkspaceArgs } from '#engine/operations';
import type { Run } from '../run/run.js';
import { runStage, type StageResult, type StageRules } from '../run/stage.js';
import { wipe } from '../workspace/wipe.js';
import { backendEnv, layOut, type BackendAlone } from './backend-alone.js';

/** The apply run that creates a workspace. The checkout is gone before its first process starts. */
export async function createWorkspace(
  run: Run,
  backend: BackendAlone,
): Promise<{ stage: StageResult; isStale: boolean }> {
  await wipe(run.workspace.repo);
  await mkdir(run.onHost('.'), { recursive: true });
  const chdir = await layOut(run, backend);
  const rules: StageRules = {
    foreknowledge: 'none',
    engineArgs: ({ kind }) =>
      Promise.resolve([
        chdir,
        ...(kind === 'init'
          ? initArgs(backend.args)
          : newWorkspaceArgs(run.spec.project.workspace)),
      ]),
    beforeCommand: (_step, env) => Promise.resolve(backendEnv(run, env)),
  };
  const stage = await runStage(run, rules, {
    name: 'workspace creation',
    steps: [
      { kind: 'init', extraArgs: [] },
      { kind: 'apply', extraArgs: [] },
    ],
  });
  return { stage, isStale: /Workspace ".*" already exists/.test(stage.failure?.output ?? '') };
}
