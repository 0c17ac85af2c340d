import { api, byId, unwrap } from '../api/client';
import type { ActionState } from '../api/use-action';
import { ConfirmButton } from '../ui/confirm-button';

const EFFECTS = {
  plan: 'Planning stops, and nothing is changed. You can plan again afterwards.',
  apply:
    'The engine finishes what it is doing and stops. What it has changed so far stays changed, and the rest needs a new plan.',
};

interface Props {
  planId: string;
  phase: keyof typeof EFFECTS;
  actions: ActionState;
}

export function CancelButton({ planId, phase, actions }: Props) {
  return (
    <ConfirmButton
      label="Cancel"
      button={{ disabled: actions.busy }}
      title={`Cancel this ${phase}?`}
      confirm={`Cancel ${phase}`}
      danger
      onConfirm={() =>
        actions.start({
          name: 'Cancel',
          done: `You cancelled this ${phase}`,
          send: () => unwrap(api.POST('/plans/{id}/cancel', byId(planId))),
        })
      }
    >
      <p>{EFFECTS[phase]}</p>
    </ConfirmButton>
  );
}
