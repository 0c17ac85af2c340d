import { UserError } from '#core/errors';
import type { Step, Workflow } from '#core/workflow';
import { FIXED_VARIABLES } from './environment.js';

export const UNVERIFIED_REMEDY =
  "To apply without the saved plan, set unverified_apply: true in the server's repo config.";

const PLANFILE = String.raw`\$\{?PLANFILE\b`;
const WRITES_PLAN = new RegExp(String.raw`-out[= ]+["']?${PLANFILE}`);
const ONLY_LOOKS = /^\s*(?:#|(?:echo|printf|ls|rm|test|\[|\S+ show)\s)/;

/** For a custom step this goes by its text: it catches mistakes, and is no defence against its author. */
export function usesSavedPlan(step: Step): boolean {
  if (step.kind !== 'run') return step.kind === 'apply';
  if (WRITES_PLAN.test(step.command)) return false;
  return step.command
    .replaceAll('\\\n', ' ')
    .split(/[\n;&|]/)
    .some((command) => new RegExp(PLANFILE).test(command) && !ONLY_LOOKS.test(command));
}

/** Whether the apply stage uses the saved plan. Throws for a workflow that must not run at all. */
export function checkWorkflow(workflow: Workflow, unverifiedApply: boolean): boolean {
  if (workflow.plan.some((step) => step.kind === 'apply')) {
    throw new UserError('The plan stage has an apply step. Move it to the apply stage.');
  }
  refuseFixedVariables([...workflow.plan, ...workflow.apply]);
  const verified = workflow.apply.some(usesSavedPlan);
  if (verified || unverifiedApply) return verified;
  throw new UserError(
    "The workflow's apply stage never uses the saved plan, so it could apply something that " +
      'nobody approved. Use the built-in apply step, or give $PLANFILE to a run step, as in ' +
      `"terraform apply $PLANFILE". ${UNVERIFIED_REMEDY}`,
  );
}

export function refuseFixedVariables(steps: Step[]): void {
  for (const step of steps) {
    if ('name' in step && FIXED_VARIABLES.includes(step.name)) {
      throw new UserError(`Planlock sets ${step.name} itself. Remove the env step that sets it.`);
    }
  }
}
