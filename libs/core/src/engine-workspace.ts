import { UserError } from './errors.js';
import { DEFAULT_WORKSPACE } from './project.js';
import type { Step } from './workflow.js';

const VARIABLE = 'TF_WORKSPACE';
const SELECTS_WORKSPACE = /\bworkspace\s+(?:select|new)\b/;

export interface WorkspaceFacts {
  project: { workspace: string };
  workflow: { plan: Step[] };
}

export function selectsWorkspace(step: Step): boolean {
  return step.kind === 'run' && SELECTS_WORKSPACE.test(step.command);
}

/** Atlantis leaves the engine in `default` unless a step such as these moves it. */
export function namesWorkspace(planStage: Step[]): boolean {
  return planStage.some(
    (step) =>
      step.kind === 'plan' ||
      selectsWorkspace(step) ||
      ('name' in step && step.name === VARIABLE) ||
      ('command' in step && step.command.includes(VARIABLE)),
  );
}

/** The workspace that holds the state: the project's, unless the plan stage makes that a mere label. */
export function engineWorkspaceOf({ project, workflow }: WorkspaceFacts): string {
  const isLabel = workflow.plan.some(
    (step) => step.kind === 'env' && step.name === VARIABLE && step.value === DEFAULT_WORKSPACE,
  );
  return isLabel ? DEFAULT_WORKSPACE : project.workspace;
}

/** A wrong guess would plan against an empty state, and offer to create everything again. */
export function refuseUnclearWorkspace({ project: { workspace }, workflow }: WorkspaceFacts): void {
  if (workspace === DEFAULT_WORKSPACE || namesWorkspace(workflow.plan)) return;
  throw new UserError(
    [
      `The project has the workspace ${workspace}, but no step of its workflow selects it.`,
      'Say where the state is, with a first step in the plan stage.',
      '',
      'In the default workspace, where Atlantis keeps it with such a workflow:',
      `  - env: { name: ${VARIABLE}, value: default }`,
      `In ${workspace}:`,
      `  - env: { name: ${VARIABLE}, command: echo $WORKSPACE }`,
    ].join('\n'),
  );
}

/** For a variable that a step sets. Locks and credentials go by the project's workspace. */
export function refuseOtherWorkspace(facts: WorkspaceFacts, value: string | undefined): void {
  const expected = engineWorkspaceOf(facts);
  if (value === undefined || value === expected) return;
  throw new UserError(
    `A step sets ${VARIABLE} to another workspace than ${expected}. Set the project's workspace in ` +
      'atlantis.yaml. If the state is in the default workspace, begin the plan stage with ' +
      `"env: { name: ${VARIABLE}, value: default }".`,
  );
}

/** Before any step runs, so that a plan is not spent on an apply stage that will be refused. */
export function checkWorkspaceSteps(facts: WorkspaceFacts, steps: Step[]): void {
  for (const step of steps) {
    if (step.kind === 'env' && step.name === VARIABLE) refuseOtherWorkspace(facts, step.value);
  }
}
