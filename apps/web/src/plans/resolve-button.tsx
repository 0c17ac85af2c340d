import { api, byId, unwrap } from '../api/client';
import type { ActionState } from '../api/use-action';
import { useRecovery } from '../runs/use-recovery';
import { UNRESOLVED } from '../text/unresolved';
import { ConfirmButton } from '../ui/confirm-button';

/** `runId` is the unresolved apply, or a recovery that came after it. */
export function ResolveButton({ runId, actions }: { runId?: string | null; actions: ActionState }) {
  const { unresolved, lock } = useRecovery(runId).data ?? {};
  if (!unresolved) return null;
  return (
    <ConfirmButton
      label="Resolve"
      button={{
        variant: unresolved.cause === 'state-rescued' || lock ? 'default' : 'filled',
        disabled: actions.busy,
      }}
      title="Resolve this apply?"
      confirm="Mark as resolved"
      withReason
      onConfirm={(reason) =>
        actions.start({
          name: 'Resolve',
          done: 'You resolved this apply',
          send: () =>
            unwrap(
              api.POST('/plans/{id}/resolve', { ...byId(unresolved.planId), body: { reason } }),
            ),
        })
      }
    >
      <p>
        {unresolved.cause === 'state-rescued'
          ? 'Resolve it only if the backend is right without the kept state, which can then no longer be pushed from here.'
          : UNRESOLVED[unresolved.cause].advice}
      </p>
      <p>Resolving changes nothing itself: it lets this project be applied again.</p>
    </ConfirmButton>
  );
}
