import { digestOf } from '#core/digest';
import type { GeneratedFile } from '#core/generated-files';
import { isCodeFile } from '#projects/config-file';
import { repoFileNames } from '#projects/read-repo-file';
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

/**
 * The pull's diff, and what hooks wrote that an apply could run or read. Configuration is left out:
 * a project's own counts among its inputs, and another's must not end its approvals.
 */
export function digestChanges(
  diffDigest: string,
  generated: GeneratedFile[],
  configFile: string | null,
): string {
  const repoFiles = repoFileNames(configFile);
  const others = generated
    .filter(({ path }) => !repoFiles.includes(path) && !isCodeFile(path))
    .toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return others.length === 0 ? diffDigest : digestOf([diffDigest, others]);
}
