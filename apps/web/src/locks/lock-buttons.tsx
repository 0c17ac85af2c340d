import { api, byId, unwrap } from '../api/client';
import { refreshAll } from '../api/query-client';
import type { Lock, PullRef } from '../api/types';
import type { ActionState } from '../api/use-action';
import { isFix, projectName, pullName } from '../text/format';
import { ConfirmButton } from '../ui/confirm-button';
import { Notice } from '../ui/notice';

export function UnlockButton({ lock, actions }: { lock: Lock; actions: ActionState }) {
  const name = projectName(lock.project);
  const holder = lock.holder.number;
  return (
    <ConfirmButton
      label="Unlock"
      button={{ 'aria-label': `Unlock ${name}`, disabled: actions.busy }}
      title={`Unlock ${name}?`}
      confirm="Unlock"
      danger
      withReason
      onConfirm={(reason) =>
        actions.start({
          name: 'Unlock',
          done: `You unlocked ${name}`,
          send: () =>
            unwrap(api.POST('/locks/{id}/release', { ...byId(lock.id), body: { holder, reason } })),
        })
      }
    >
      <p>
        {isFix(lock.holder)
          ? `${pullName(lock.holder)} is withdrawn`
          : `Pull request #${holder} loses this lock`}
        , and its plan is discarded.
      </p>
      {lock.appliedUnder && !isFix(lock.holder) && (
        <Notice tone="bad" title={`#${holder} was applied but is not merged`}>
          The next plan will not have its code, and may undo what it applied.
        </Notice>
      )}
    </ConfirmButton>
  );
}

export function PromoteButton({ lock, pull }: { lock: Lock; pull: PullRef }) {
  return (
    <ConfirmButton
      label="Move to front"
      button={{ 'aria-label': `Move to front: ${pullName(pull)}` }}
      title={`Move ${pullName(pull)} to the front?`}
      confirm="Move to front"
      withReason
      onConfirm={async (reason) => {
        await unwrap(
          api.POST('/locks/{id}/promote', {
            ...byId(lock.id),
            body: { pull: pull.number, reason },
          }),
        );
        void refreshAll();
      }}
    >
      <p>
        It goes ahead of every pull request that waits in {pull.repo}. Those that hold locks keep
        them.
      </p>
    </ConfirmButton>
  );
}
