import { commentArgsVariable } from '#core/comment/comment-args';
import { UserError } from '#core/errors';
import type { StateEdit } from '#core/operation';
import type { RunSpec } from '#core/run-gateway';
import type { Step } from '#core/workflow';
import type { Stage } from '../run/stage.js';
import { refuseFixedVariables } from '../run/workflow-checks.js';

export interface OperationStages {
  /** Ends in the built-in step, which there only looks. */
  preview: Stage;
  write: Stage;
  /** Planlock gives the engine the write itself, so it is the one that was previewed. */
  verified: boolean;
}

export const setsVariables = ({ kind }: Step) => ['env', 'env-command', 'multienv'].includes(kind);
const initialises = (step: Step) =>
  step.kind === 'init' || (step.kind === 'run' && /\binit\b/.test(step.command));
const plans = (step: Step) =>
  step.kind === 'plan' || (step.kind === 'run' && step.command.includes('PLANFILE'));

/**
 * Splits a stage at its built-in step. What comes before it prepares the preview, and is sealed with
 * it; of that, only the steps that set variables run again with apply credentials.
 */
export function stagesOf(workflow: RunSpec['workflow'], { kind }: StateEdit): OperationStages {
  const name = kind === 'import' ? 'import' : 'state_rm';
  const custom = kind === 'import' ? workflow.import : workflow.stateRm;
  refuseUnfit(name, custom ?? []);
  const stages = (preview: Step[], write: Step[], verified = true) => ({
    preview: { name, steps: preview },
    write: { name, steps: write },
    verified,
  });
  const builtIn: Step = { kind: name, extraArgs: [] };
  const usual = preparationOf(workflow.plan);
  if (!custom)
    return stages([...usual, builtIn], [...workflow.apply.filter(setsVariables), builtIn]);

  const at = custom.findIndex((step) => step.kind === name);
  if (at < 0) return stages([...usual, builtIn], custom, false);
  const before = custom.slice(0, at);
  // In Atlantis such a stage finds the directory as the plan stage left it.
  const lacking = before.some(initialises) ? [] : usual;
  return stages(
    [...lacking, ...custom.slice(0, at + 1)],
    [...before.filter(setsVariables), ...custom.slice(at)],
  );
}

export function preparationOf(planStage: Step[]): Step[] {
  const end = planStage.findIndex(plans);
  const steps = planStage
    .slice(0, end < 0 ? undefined : end)
    .filter((step) => step.kind === 'init' || !('extraArgs' in step));
  return steps.some(initialises) ? steps : [...steps, { kind: 'init', extraArgs: [] }];
}

function refuseUnfit(name: string, steps: Step[]): void {
  const writes = steps.filter(({ kind }) => ['plan', 'apply', 'import', 'state_rm'].includes(kind));
  if (writes.length > 1 || writes.some(({ kind }) => kind !== name)) {
    throw new UserError(
      `The ${name} stage may have one ${name} step, and no step of another stage.`,
    );
  }
  refuseFixedVariables(steps);
}

/** `$COMMENT_ARGS` as Atlantis writes it for these commands. */
export function commentArgsOf(operation: StateEdit): string {
  const words =
    operation.kind === 'import'
      ? [...operation.args, operation.address, operation.id]
      : operation.addresses;
  return commentArgsVariable(words);
}
