import { UserError } from '#core/errors';
import type { PolicyCheckSpec, PolicyResult } from '#core/policy';
import { LeaseLostError, type RunGateway } from '#core/run-gateway';
import { explainFault } from '../run/faults.js';
import { failureOutcome } from '../run/interruption.js';
import type { Run } from '../run/run.js';
import { EXTRA_SET, PolicyStage } from './policy-stage.js';
import { PolicyWorkspace } from './policy-workspace.js';
import { couldNotRun, resultOf, type Verdict } from './verdict.js';

/** At least one result, and one for each set. `planJson` is null if the workflow saved no plan. */
export async function checkPolicies(
  run: Run,
  spec: PolicyCheckSpec,
  planJson: string | null,
  gateway: RunGateway,
): Promise<PolicyResult[]> {
  const verdicts = await collectVerdicts(run, spec, planJson, gateway).catch((error: unknown) => {
    if (error instanceof LeaseLostError || failureOutcome(run.stop) === 'stopped') throw error;
    const verdict = couldNotRun(explainFault(error, run.stop));
    run.record('The policy_check stage could not run', verdict.output);
    const names = spec.sets.length > 0 ? spec.sets.map(({ name }) => name) : [EXTRA_SET];
    return new Map(names.map((name) => [name, [verdict]]));
  });
  if (verdicts.size === 0) verdicts.set(EXTRA_SET, []);
  return Array.from(verdicts, ([set, said]) => resultOf(set, said, run.redactor));
}

async function collectVerdicts(
  run: Run,
  spec: PolicyCheckSpec,
  planJson: string | null,
  gateway: RunGateway,
): Promise<Map<string, Verdict[]>> {
  if (planJson === null) {
    throw new UserError('The workflow saved no plan at $PLANFILE, so there is nothing to check.');
  }
  const place = await PolicyWorkspace.open(run);
  try {
    await place.furnish(spec.sets);
    if (spec.steps.some((step) => 'command' in step)) await place.checkOut(gateway);
    return await new PolicyStage(run, spec, place, planJson).perform();
  } finally {
    await place.close();
  }
}
