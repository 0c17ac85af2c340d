import { UserError } from '#core/errors';
import type { StateOperation } from '#core/operation';
import type { Step } from '#core/workflow';
import { operationArgs } from '#engine/operations';
import type { Manifest } from '../bundle/format.js';
import { commentArgsOf, stagesOf } from '../operation/operation-stages.js';
import { readStateVersion } from '../operation/state-version.js';
import type { Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import { runStage, type EngineStep, type StageResult, type StageRules } from '../run/stage.js';
import { repeatedOptions } from './apply-rules.js';

class OperationRules implements StageRules {
  readonly foreknowledge = 'none';
  state: 'unchecked' | 'as-previewed' | 'stale' = 'unchecked';

  constructor(
    private readonly run: Run,
    private readonly operation: StateOperation,
    private readonly manifest: Manifest,
  ) {}

  async engineArgs(step: EngineStep, extraArgs: string[]): Promise<string[] | null> {
    // A second `init` could fetch other modules.
    if (step.kind === 'init') return null;
    const options = await repeatedOptions(this.run, this.manifest);
    return operationArgs(this.operation, [...extraArgs, ...options]);
  }

  async beforeCommand(step: Step, given: Env): Promise<Env> {
    const planned = Object.entries(this.manifest.variables.env).filter(
      (entry): entry is [string, string] => entry[1] !== null,
    );
    const COMMENT_ARGS = commentArgsOf(this.operation);
    const env = { ...Object.fromEntries(planned), ...given, COMMENT_ARGS };
    const mayWrite = step.kind !== 'env-command' && step.kind !== 'multienv';
    if (mayWrite && this.state === 'unchecked') await this.checkState(env);
    return env;
  }

  /** With no saved plan, the engine has nothing to check the state against. */
  private async checkState(env: Env): Promise<void> {
    const { lineage, serial } = await readStateVersion(this.run, env);
    const isSame = lineage === this.manifest.lineage && serial === this.manifest.serial;
    this.state = isSame ? 'as-previewed' : 'stale';
    if (!isSame) throw new UserError('The state was written after the preview.');
  }
}

/** The apply run of `import` and `state rm`. */
export async function carryOut(
  run: Run,
  operation: StateOperation,
  manifest: Manifest,
): Promise<{ stage: StageResult; isStale: boolean }> {
  const rules = new OperationRules(run, operation, manifest);
  const stage = await runStage(run, rules, stagesOf(run.spec.workflow, operation).write);
  return { stage, isStale: rules.state === 'stale' };
}
