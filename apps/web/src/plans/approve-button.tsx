import { Button, Checkbox } from '@mantine/core';
import { Check } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, byId, unwrap } from '../api/client';
import type { Acceptance, Gate, Plan } from '../api/types';
import type { ActionState } from '../api/use-action';
import { number } from '../text/format';
import { HAZARD_TITLES } from '../text/hazards';

function tickLabel(acceptance: Acceptance, { hazards }: Plan): string {
  if (acceptance === 'state-moved') return 'This plan uses another state than the one last applied';
  const count = hazards?.find(({ rule }) => rule === acceptance)?.count ?? 1;
  return `${HAZARD_TITLES[acceptance]}${count > 1 ? ` (${number(count)})` : ''}`;
}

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
  const isDone = caller.hasApproved && accept.length === 0;
  const approve = () =>
    actions.start({
      name: 'Approve',
      done: 'You approved this plan',
      send: () => unwrap(api.POST('/plans/{id}/approve', { ...byId(plan.id), body: { accept } })),
      onDone: () => setTicked([]),
    });
  return (
    <>
      {caller.mayApprove && accept.length > 0 && (
        <Checkbox.Group
          label="To approve, accept each of these"
          value={ticked}
          onChange={setTicked}
        >
          {accept.map((hazard) => (
            <Checkbox key={hazard} value={hazard} mt={8} label={tickLabel(hazard, plan)} />
          ))}
        </Checkbox.Group>
      )}
      <div className="main-actions">
        <Button
          variant={gate.mayApply ? 'default' : 'filled'}
          leftSection={<Check size={16} />}
          aria-describedby={caller.whyNot ? 'why-not' : undefined}
          disabled={
            !caller.mayApprove ||
            isDone ||
            actions.busy ||
            !accept.every((hazard) => ticked.includes(hazard))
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
