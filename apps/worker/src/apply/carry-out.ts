import { UserError } from '#core/errors';
import type { StateEdit } from '#core/operation';
import type { Step } from '#core/workflow';
import { operationArgs } from '#engine/operations';
import type { Manifest } from '../bundle/format.js';
import { commentArgsOf, stagesOf } from '../operation/operation-stages.js';
import { readStateVersion } from '../operation/state-version.js';
import type { Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import { runStage, type EngineStep, type StageRules } from '../run/stage.js';
import type { Written } from './apply-outcome.js';
import { repeatedOptions } from './apply-rules.js';

export function plannedVariables({ variables }: Manifest): Env {
  return Object.fromEntries(
    Object.entries(variables.env).filter((entry): entry is [string, string] => entry[1] !== null),
  );
}

class OperationRules implements StageRules {
  readonly foreknowledge = 'none';
  state: 'unchecked' | 'as-previewed' | 'stale' = 'unchecked';

  constructor(
    private readonly run: Run,
    private readonly operation: StateEdit,
    private readonly manifest: Manifest,
  ) {}

  async engineArgs(step: EngineStep, extraArgs: string[]): Promise<string[] | null> {
    // A second `init` could fetch other modules.
    if (step.kind === 'init') return null;
    const options = await repeatedOptions(this.run, this.manifest);
    return operationArgs(this.operation, [...extraArgs, ...options]);
  }

  async beforeCommand(step: Step, given: Env): Promise<Env> {
    const COMMENT_ARGS = commentArgsOf(this.operation);
    const env = { ...plannedVariables(this.manifest), ...given, COMMENT_ARGS };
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
  operation: StateEdit,
  manifest: Manifest,
): Promise<Written> {
  const rules = new OperationRules(run, operation, manifest);
  const stage = await runStage(run, rules, stagesOf(run.spec.workflow, operation).write);
  return rules.state === 'stale' ? { stage, outcome: 'stale-state' } : { stage };
}
