import { Link, useNavigate } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import { useMay } from '../api/session';
import type { Run } from '../api/types';
import { useAction, type ActionState } from '../api/use-action';
import { ResolveButton } from '../plans/resolve-button';
import { planPath } from '../text/paths';
import { ActionOutcome } from '../ui/action-outcome';
import { ConfirmButton } from '../ui/confirm-button';
import { PullLink } from '../ui/links';
import type { Recovery } from './use-recovery';

type Verb = 'push' | 'show-lock' | 'unlock';

const VERBS: Record<Verb, { label: string; next: string; effect: string }> = {
  push: {
    label: 'Push kept state',
    next: 'Push the state that Planlock kept, which resolves this apply.',
    effect: 'The preview compares the kept state with the backend’s.',
  },
  'show-lock': {
    label: 'Check lock',
    next: 'Check whether the state is still locked.',
    effect: 'Applying the preview finds out who holds the lock, and releases nothing.',
  },
  unlock: {
    label: 'Release lock',
    next: 'Release the lock, once you are sure that its holder has ended.',
    effect: 'Applying the preview releases the lock, if it still has this ID.',
  },
};

function verbsFor({ unresolved, lock, lockStatus }: Recovery): Verb[] {
  const verbs: Verb[] = lock ? ['unlock'] : [];
  if (unresolved?.cause === 'state-rescued') return [...verbs, 'push'];
  return lockStatus === 'unknown' ? ['show-lock'] : verbs;
}

export function RecoverySteps({ run, recovery }: { run: Run; recovery: Recovery }) {
  const actions = useAction();
  const mayAct = useMay('act');
  const { unresolved, via } = recovery;
  const verbs = verbsFor(recovery);
  return (
    <div className="recovery-steps stack ruled">
      <ol>
        {verbs.map((verb) => (
          <li key={verb}>{VERBS[verb].next}</li>
        ))}
        {unresolved?.cause === 'outcome-unknown' && (
          <>
            <li>Plan again, and import or delete what exists although the state lacks it.</li>
            <li>Resolve this apply. Until then no plan of this project is applied.</li>
          </>
        )}
      </ol>
      {via?.isRecovery && (
        <p>
          <Link to={planPath(via.planId)}>A recovery</Link> waits to be approved and applied.
        </p>
      )}
      {!via && verbs.length > 0 && (
        <p>
          A recovery is approved in a pull request, and no open one has this project. Plan{' '}
          <code>{run.plan.project.dir}</code> in any open pull request, then come back.
        </p>
      )}
      {mayAct && (
        <div className="row">
          {via &&
            verbs.map((verb) => (
              <RecoverButton key={verb} {...{ verb, via, actions }} lockId={recovery.lock?.id} />
            ))}
          <ResolveButton runId={run.id} actions={actions} />
        </div>
      )}
      <ActionOutcome state={actions} />
    </div>
  );
}

interface ButtonProps {
  verb: Verb;
  via: NonNullable<Recovery['via']>;
  lockId: string | undefined;
  actions: ActionState;
}

function RecoverButton({ verb, via, lockId, actions }: ButtonProps) {
  const navigate = useNavigate();
  const { label, effect } = VERBS[verb];
  const body = verb === 'unlock' ? { verb, lockId } : { verb };
  return (
    <ConfirmButton
      label={label}
      button={{ variant: via.isRecovery ? 'default' : 'filled', disabled: actions.busy }}
      title={`${label}?`}
      confirm="Preview it"
      onConfirm={() =>
        actions.start({
          name: label,
          done: 'A preview is on its way',
          send: () => unwrap(api.POST('/plans/{id}/recover', { ...byId(via.planId), body })),
          onDone: ({ planId }) => void (planId && navigate(planPath(planId))),
        })
      }
    >
      <p>
        Nothing is changed yet. A preview takes the place of the project’s plan in{' '}
        <PullLink pull={via.pull} />, and is approved and applied like one.
      </p>
      <p>{effect}</p>
    </ConfirmButton>
  );
}
