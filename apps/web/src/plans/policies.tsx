import { api, byId, unwrap } from '../api/client';
import type { Gate, Plan, PolicyResult } from '../api/types';
import { useAction, type ActionState } from '../api/use-action';
import { plural } from '../text/format';
import { policyStatus } from '../text/statuses';
import { ActionOutcome } from '../ui/action-outcome';
import { Card } from '../ui/card';
import { ConfirmButton } from '../ui/confirm-button';
import { Person } from '../ui/person';
import { Tag } from '../ui/tag';

type Standing = Gate['policies'][number];

export function Policies({ plan, gate }: { plan: Plan; gate: Gate | undefined }) {
  const actions = useAction();
  if (plan.policies.length === 0) return null;
  // An apply or a new plan ends the approvals; the audit log keeps them.
  const standings = plan.status === 'spent' || plan.voidedBy ? [] : (gate?.policies ?? []);
  return (
    <Card title="Policies">
      <ul className="findings">
        {plan.policies.map((result) => {
          const standing = standings.find(({ set }) => set === result.set);
          const isApproved =
            standing !== undefined && standing.approvers.length >= standing.required;
          return (
            <li key={result.set} className="policy" aria-label={result.set}>
              <div className="row">
                <h3>{result.set}</h3>
                <span className="push">
                  <Tag {...policyStatus(result.outcome, isApproved)} />
                </span>
              </div>
              <Output {...result} />
              {standing && (
                <div className="row small">
                  <span className="muted">
                    {standing.approvers.length} of {plural(standing.required, 'approval')} by its
                    owners
                  </span>
                  {standing.approvers.map((name) => (
                    <Person key={name} name={name} />
                  ))}
                  {!isApproved && <Approve planId={plan.id} actions={actions} {...standing} />}
                </div>
              )}
              {actions.request?.name === actionName(result.set) && (
                <ActionOutcome state={actions} />
              )}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}

const actionName = (set: string) => `Approving ${set}`;

function Output({ set, outcome, output, cut }: PolicyResult) {
  if (output === '') return null;
  return (
    <details open={outcome !== 'passed'}>
      <summary className="muted small">Output</summary>
      <pre className="policy-output" role="group" aria-label={`Output of ${set}`} tabIndex={0}>
        {output}
      </pre>
      {cut && <p className="muted small">This is cut short. The plan’s log has more.</p>}
    </details>
  );
}

function Approve({
  planId,
  set,
  whyNot,
  actions,
}: Standing & { planId: string; actions: ActionState }) {
  if (whyNot !== null) return <span className="muted push">{whyNot}</span>;
  return (
    <ConfirmButton
      label="Approve policy set"
      button={{ className: 'push', disabled: actions.busy }}
      title={`Let this plan pass in spite of ${set}?`}
      confirm="Approve as an owner"
      onConfirm={() =>
        actions.start({
          name: actionName(set),
          done: 'You approved this policy set',
          send: () =>
            unwrap(
              api.POST('/plans/{id}/approve-policies', {
                ...byId(planId),
                body: { policySet: set },
              }),
            ),
        })
      }
    >
      <p>
        This approves the failures that its output shows, and is kept in the audit log. It is not an
        approval of the plan.
      </p>
    </ConfirmButton>
  );
}
