import { expect, it } from 'vitest';
import { DEFAULT_WORKFLOW } from '#core/workflow';
import { checkWorkflow, usesSavedPlan } from './workflow-checks.js';

it.each([
  ['terraform apply $PLANFILE', true],
  ['cd . && ./deploy.sh \\\n "${PLANFILE}" | tee log', true],
  ['terraform apply -auto-approve', false],
  ['terraform show $PLANFILE; terraform apply -auto-approve; rm $PLANFILE', false],
  ['terraform plan -out=$PLANFILE && terraform apply $PLANFILE', false],
])('%j uses the saved plan: %s', (command, expected) => {
  expect(usesSavedPlan({ kind: 'run', command, output: 'show' })).toBe(expected);
});

it('refuses a workflow that moves the data directory, or applies while planning', () => {
  const withPlanStep = (step) => () => checkWorkflow({ ...DEFAULT_WORKFLOW, plan: [step] }, true);

  expect(withPlanStep({ kind: 'env', name: 'TF_DATA_DIR', value: '.' })).toThrow(
    /sets TF_DATA_DIR/,
  );
  expect(withPlanStep({ kind: 'apply', extraArgs: [] })).toThrow(/Move it to the apply stage/);
});
