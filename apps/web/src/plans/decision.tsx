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
import type { useGate } from './use-gate';

export function Decision({
  plan,
  query,
  gate,
  mayAct,
}: { plan: Plan } & ReturnType<typeof useGate>) {
  const open = isOpen(plan);
  const actions = useAction();
  return (
    <section className="card decision" aria-label="Gate" tabIndex={0}>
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
