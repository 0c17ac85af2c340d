import { Link } from 'react-router';
import { useMay } from '../api/session';
import type { Plan } from '../api/types';
import { OUTCOME_ADVICE } from '../runs/outcome-advice';
import { applyStoryPath, runPath } from '../text/paths';
import { planStatus } from '../text/statuses';
import { lastRunId } from './plan-stage';

function explain({ status, voidedBy, applyOutcome, operation }: Plan): string {
  if (status === 'spent')
    return applyOutcome ? OUTCOME_ADVICE[applyOutcome] : 'A worker is applying this plan.';
  if (voidedBy) return 'This plan was never applied.';
  if (status === 'planning') return 'The changes appear here as soon as the plan is made.';
  if (status === 'no-changes')
    return 'The infrastructure already matches this commit. There is nothing to apply.';
  if (status !== 'failed') return 'Planning was stopped.';
  return operation
    ? 'Nothing was changed. Deal with the cause, and repeat the command.'
    : 'Push a fix, or plan again if the cause has passed.';
}

/** Stands in for the gate, for a plan that is not, or no longer, up for approval. */
export function PlanResult({ plan }: { plan: Plan }) {
  const mayAudit = useMay('audit');
  const { label, tone } = planStatus(plan);
  const applyId = plan.status === 'spent' && lastRunId(plan, 'apply');
  return (
    <>
      <div className="verdict" data-tone={tone}>
        <h2>{label}</h2>
        <p className="small">{explain(plan)}</p>
      </div>
      {applyId && (
        <p className="decision-part facts">
          <Link to={runPath(applyId)}>Apply log</Link>
          {mayAudit && <Link to={applyStoryPath(applyId)}>Audit trail</Link>}
        </p>
      )}
    </>
  );
}
