import { Button, Checkbox } from '@mantine/core';
import { Check } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, byId, unwrap } from '../api/client';
import type { Gate, Plan } from '../api/types';
import type { ActionState } from '../api/use-action';

const HAZARDS: Record<Gate['toAccept'][number], string> = {
  'state-moved': 'I accept that this plan uses another state than the one last applied.',
};

interface Props {
  plan: Plan;
  gate: Gate;
  actions: ActionState;
  /** Stands beside the button. */
  children: ReactNode;
}

export function ApproveButton({ plan, gate, actions, children }: Props) {
  const [ticked, setTicked] = useState<string[]>([]);
  const { toAccept: accept, caller } = gate;
  const approve = () =>
    actions.start({
      name: 'Approve',
      done: 'You approved this plan',
      send: () => unwrap(api.POST('/plans/{id}/approve', { ...byId(plan.id), body: { accept } })),
    });
  return (
    <>
      {caller.mayApprove && accept.length > 0 && (
        <Checkbox.Group aria-label="To accept" value={ticked} onChange={setTicked}>
          {accept.map((hazard) => (
            <Checkbox key={hazard} value={hazard} label={HAZARDS[hazard]} />
          ))}
        </Checkbox.Group>
      )}
      <div className="main-actions">
        <Button
          variant={gate.mayApply ? 'default' : 'filled'}
          leftSection={<Check size={16} />}
          aria-describedby={caller.whyNot ? 'why-not' : undefined}
          disabled={
            !caller.mayApprove || actions.busy || !accept.every((hazard) => ticked.includes(hazard))
          }
          onClick={approve}
        >
          Approve
        </Button>
        {children}
      </div>
    </>
  );
}
