import { api, byId, unwrap } from '../api/client';
import type { Plan } from '../api/types';
import type { ActionState } from '../api/use-action';
import { UNRESOLVED, useProject } from '../projects/use-project';
import { ConfirmButton } from '../ui/confirm-button';

export function ResolveButton({ plan, actions }: { plan: Plan; actions: ActionState }) {
  const project = useProject(plan.projectId).data;
  if (!project?.unresolved || project.lastApply?.planId !== plan.id) return null;
  return (
    <ConfirmButton
      label="Resolve"
      button={{ variant: 'filled', disabled: actions.busy }}
      title="Resolve this apply?"
      confirm="Mark as resolved"
      withReason
      onConfirm={(reason) =>
        actions.start({
          name: 'Resolve',
          done: 'You resolved this apply',
          send: () =>
            unwrap(api.POST('/plans/{id}/resolve', { ...byId(plan.id), body: { reason } })),
        })
      }
    >
      <p>{UNRESOLVED[project.unresolved].advice}</p>
      <p>Resolving changes nothing itself: it lets this project be applied again.</p>
    </ConfirmButton>
  );
}
