import type { StateLocation } from '#core/run-gateway';
import type { Workflow } from '#core/workflow';
import type { Plan } from '../plans/plan.entity.js';

/**
 * All that an approver vouches for. Commit ids and the state's serial are left out, so that a
 * harmless rebase or a repeated plan needs no second review.
 */
export function fingerprintParts(
  plan: Plan,
  run: { workflow: Workflow; state: StateLocation; contentDigest: string },
) {
  return {
    pull: plan.proposalId,
    baseBranch: plan.basis.baseBranch,
    project: plan.projectKey,
    state: run.state,
    diff: plan.diffDigest,
    inputs: plan.basis.inputsDigest,
    workflow: run.workflow,
    args: plan.args,
    ...(plan.operation && { operation: plan.operation }),
    engine: plan.engine,
    content: run.contentDigest,
  };
}
