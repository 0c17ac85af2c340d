import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { Plan } from '../api/types';
import { useAction } from '../api/use-action';
import { ActionOutcome } from '../ui/action-outcome';
import { Loaded } from '../ui/loaded';
import { ApplyButton } from './apply-button';
import { ApproveButton } from './approve-button';
import { Checklist, Verdict } from './checklist';
import { OtherActions } from './other-actions';
import { PlanResult } from './plan-result';
import { isOpen } from './plan-stage';

// Each look at the gate asks the forge, whose rate limit all of Planlock shares.
const GATE_POLL = 2 * POLL.page;

export function Decision({ plan }: { plan: Plan }) {
  const open = isOpen(plan);
  const actions = useAction();
  const query = useQuery({
    queryKey: ['gate', plan.id, plan.status, plan.published, plan.voidedBy],
    queryFn: () => unwrap(api.GET('/plans/{id}/gate', byId(plan.id))),
    placeholderData: keepPreviousData,
    refetchInterval: open && GATE_POLL,
  });
  // The caller's rights outlast a change of the plan's status; the verdict does not.
  const mayAct = query.data?.caller.mayAct ?? false;
  const gate = query.isPlaceholderData ? undefined : query.data;
  return (
    <section className="card decision" aria-label="Gate">
      {open ? (
        <Loaded query={{ ...query, data: gate }} what="the gate">
          {(loaded) => <Verdict gate={loaded} plan={plan} />}
        </Loaded>
      ) : (
        <PlanResult plan={plan} />
      )}
      <div className="decision-part stack">
        {open && gate && (mayAct || gate.caller.mayApprove) && (
          <ApproveButton plan={plan} gate={gate} actions={actions}>
            {mayAct && <ApplyButton plan={plan} gate={gate} actions={actions} />}
          </ApproveButton>
        )}
        {open && gate?.caller.whyNot && (
          <p className="muted small" id="why-not">
            {gate.caller.whyNot}
          </p>
        )}
        <ActionOutcome state={actions} />
      </div>
      {open && gate && <Checklist gate={gate} />}
      {mayAct && <OtherActions plan={plan} actions={actions} />}
    </section>
  );
}
