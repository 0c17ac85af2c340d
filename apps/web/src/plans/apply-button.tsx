import { Play } from 'lucide-react';
import { useNavigate } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import type { Gate, Plan } from '../api/types';
import type { ActionState } from '../api/use-action';
import { plural, projectName, pullName, shortSha } from '../text/format';
import { runPath } from '../text/paths';
import { ConfirmButton } from '../ui/confirm-button';
import { Destroys } from './destroys';
import { CountTiles } from './summary';

export function ApplyButton({
  plan,
  gate,
  actions,
}: {
  plan: Plan;
  gate: Gate;
  actions: ActionState;
}) {
  const navigate = useNavigate();
  const destroyed = plan.counts?.destroy ?? 0;
  const { approvers, accepted } = gate.approvals;
  return (
    <ConfirmButton
      label="Apply"
      button={{
        variant: 'filled',
        size: 'sm',
        leftSection: <Play size={15} />,
        disabled: !gate.mayApply || actions.busy,
      }}
      title={`Apply this plan to ${projectName(plan.project)}?`}
      confirm={
        destroyed > 0 ? `Apply and destroy ${plural(destroyed, 'resource')}` : 'Apply this plan'
      }
      danger={destroyed > 0}
      onConfirm={() =>
        actions.start({
          name: 'Apply',
          done: 'The apply is queued',
          send: () => unwrap(api.POST('/plans/{id}/apply', byId(plan.id))),
          onDone: ({ runId }) => void (runId && navigate(runPath(runId))),
        })
      }
    >
      <p>
        Exactly this plan is applied, once: commit <code>{shortSha(plan.headSha)}</code> of{' '}
        {plan.pull.repo} {pullName(plan.pull)}
        {approvers.length > 0 && `, approved by ${approvers.join(', ')}`}
        {accepted.length > 0 && `, accepting ${accepted.join(', ')}`}.
      </p>
      {plan.counts && <CountTiles counts={plan.counts} />}
      {destroyed > 0 ? (
        <Destroys plan={plan} shown={10} />
      ) : (
        <p className="muted">Nothing will be destroyed.</p>
      )}
    </ConfirmButton>
  );
}
