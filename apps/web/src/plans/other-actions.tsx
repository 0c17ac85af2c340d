import { Button } from '@mantine/core';
import { useNavigate } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import type { Plan } from '../api/types';
import type { ActionState } from '../api/use-action';
import { planPath } from '../text/paths';
import { ConfirmButton } from '../ui/confirm-button';
import { CancelButton } from './cancel-button';
import { isOpen, isRunning, lastRunId, successorOf } from './plan-stage';
import { ResolveButton } from './resolve-button';

interface Props {
  plan: Plan;
  actions: ActionState;
}

export function OtherActions({ plan, actions }: Props) {
  const current =
    (plan.pull.state === 'open' || plan.pull.awaitsApply) &&
    !successorOf(plan) &&
    plan.voidedBy !== 'left';
  const running = isRunning(plan);
  return (
    <div className="decision-part row">
      {running && (
        <CancelButton
          planId={plan.id}
          phase={plan.status === 'spent' ? 'apply' : 'plan'}
          actions={actions}
        />
      )}
      {!running && plan.status === 'spent' && (
        <ResolveButton runId={lastRunId(plan, 'apply')} actions={actions} />
      )}
      {!running && current && <PlanAgainButton plan={plan} actions={actions} />}
      {isOpen(plan) && <DiscardButton plan={plan} actions={actions} />}
    </div>
  );
}

function PlanAgainButton({ plan, actions }: Props) {
  const navigate = useNavigate();
  const planAgain = () =>
    actions.start({
      name: 'Plan again',
      done: 'A new plan is on its way',
      send: () => unwrap(api.POST('/plans/{id}/replan', byId(plan.id))),
      onDone: ({ planId }) => void (planId && navigate(planPath(planId))),
    });
  return (
    <Button size="xs" variant="default" disabled={actions.busy} onClick={planAgain}>
      Plan again
    </Button>
  );
}

function DiscardButton({ plan, actions }: Props) {
  return (
    <ConfirmButton
      label="Discard"
      button={{ disabled: actions.busy }}
      title="Discard this plan?"
      confirm="Discard plan"
      danger
      onConfirm={() =>
        actions.start({
          name: 'Discard',
          done: 'You discarded this plan',
          send: () => unwrap(api.POST('/plans/{id}/discard', byId(plan.id))),
        })
      }
    >
      <p>
        It can then never be applied, and the project’s lock goes to the next pull request in line.
      </p>
    </ConfirmButton>
  );
}
