import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { engineWorkspaceOf, refuseOtherWorkspace, selectsWorkspace } from '#core/engine-workspace';
import { UserError } from '#core/errors';
import { DEFAULT_WORKSPACE } from '#core/project';
import type { Step } from '#core/workflow';
import { LOCK_FILE } from '#engine/providers/lock-file';
import { isLinkFree, isPlainFile, readPlainFile } from '../workspace/plain-files.js';
import type { Env } from './environment.js';
import type { Run } from './run.js';

/** Keeps working what workflows take for granted under Atlantis, and would otherwise fail here. */
export class AtlantisHabits {
  private constructor(
    private readonly run: Run,
    private readonly hadLockFile: boolean,
  ) {}

  /** Before the stage's first step. */
  static async of(run: Run): Promise<AtlantisHabits> {
    return new AtlantisHabits(run, await isPlainFile(run.onHost(LOCK_FILE)));
  }

  /** A lock file that an earlier step left pins nothing, since nobody committed it. */
  async initOptions(extraArgs: string[]): Promise<string[]> {
    const isDecided = extraArgs.some((arg) => /^--?(?:upgrade|lockfile)\b/.test(arg));
    const isLeftOver = !this.hadLockFile && (await isPlainFile(this.run.onHost(LOCK_FILE)));
    return isLeftOver && !isDecided ? ['-upgrade', ...extraArgs] : extraArgs;
  }

  /** The engines refuse `workspace select` under `TF_WORKSPACE`, so such a step gets the choice as a file. */
  async environmentFor(step: Step, env: Env): Promise<Env> {
    if (!selectsWorkspace(step) || !(await isLinkFree(this.run.workspace.data))) return env;
    await rm(this.choiceFile, { recursive: true, force: true });
    await writeFile(this.choiceFile, engineWorkspaceOf(this.run.spec), { flag: 'wx' });
    const { TF_WORKSPACE: _, ...others } = env;
    return others;
  }

  /** Locks and credentials go by the project's workspace, and later steps would return to it unasked. */
  async checkAfter(step: Step, variables: Env): Promise<void> {
    refuseOtherWorkspace(this.run.spec, variables['TF_WORKSPACE']);
    if (!selectsWorkspace(step)) return;
    const workspace = engineWorkspaceOf(this.run.spec);
    const chosen = (await readPlainFile(this.choiceFile))?.toString().trim() || DEFAULT_WORKSPACE;
    if (chosen === workspace) return;
    throw new UserError(
      `It left the workspace ${workspace}. Set the project's workspace in atlantis.yaml, and select $WORKSPACE.`,
    );
  }

  private get choiceFile(): string {
    return join(this.run.workspace.data, 'environment');
  }
}
