import type { DriftFinding } from '#core/drift';
import { DRIFT_CAUSES } from '#core/drift';
import { digestOf } from '#core/digest';
import type { HooksResult } from '#core/hooks';
import type { ChangeCounts } from '#core/plan-review';
import type { PlanResult } from '#core/run-gateway';
import { explainByPulls, type AppliedPlan } from '#review/drift/applied-pulls';

export type Verdict =
  | { status: 'failed' | 'inconclusive'; failure: string }
  | { status: 'clean' | 'differs'; findings: DriftFinding[]; planned: ChangeCounts };

export interface CheckFacts {
  result: PlanResult | HooksResult;
  /** The state was written, or a pull that had applied it ended, since the branch was read. */
  raced: boolean;
  applied: AppliedPlan[];
}

export const failed = (failure: string): Verdict => ({ status: 'failed', failure });

/** Only a whole plan, of a state that stood still, can be clean. Its exit code says nothing. */
export function judge({ result, raced, applied }: CheckFacts): Verdict {
  if (raced) {
    const failure = 'The project was applied or merged during the check, so it is checked again.';
    return { status: 'inconclusive', failure };
  }
  if (result.outcome === 'hooks-ran') return failed('The worker ran hooks in place of a check.');
  if (!('review' in result)) {
    const remedy = "If it needs longer, raise the server's --run-timeout.";
    return failed(result.outcome === 'timed-out' ? `${result.output}\n${remedy}` : result.output);
  }
  const { review, state, createsWorkspace, mocked = [] } = result;
  if (createsWorkspace)
    return failed('The backend lacks this workspace. Apply the project from a pull request first.');
  if (state.throwAway)
    return failed(
      'The project keeps no state to compare with. Give it a backend or managed_state.',
    );
  if (mocked.length > 0)
    return failed(`It was planned with mock outputs of ${mocked.join(', ')}. Apply those first.`);
  if (!review.drift)
    return failed(
      "The workflow's plan stage left no plan at $PLANFILE, which a check has to read.",
    );
  const findings = explainByPulls(review.drift, applied).toSorted(
    (a, b) => DRIFT_CAUSES.indexOf(a.cause) - DRIFT_CAUSES.indexOf(b.cause),
  );
  return { status: findings.length > 0 ? 'differs' : 'clean', findings, planned: review.counts };
}

/**
 * Changes when people should hear again, and is null if there is nothing to tell. It leaves out what
 * moves by itself: an error's text, the values of attributes that no plan touches, and pulls at work.
 */
export function newsDigest(verdict: Verdict): string | null {
  if ('failure' in verdict) return 'failed';
  const parts = verdict.findings
    .filter(({ cause }) => cause !== 'open-pull')
    .map(({ address, cause, gone, attributes }) => {
      const places = attributes.map(({ path, actual }) => [path, cause === 'outside' && actual]);
      return digestOf([address, cause, gone, places]);
    });
  return parts.length > 0 ? digestOf(parts.toSorted()) : null;
}
