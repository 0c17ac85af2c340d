import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { useMay } from '../api/session';
import { useAction } from '../api/use-action';
import { usePaged } from '../api/use-paged';
import { ActionOutcome } from '../ui/action-outcome';
import { PageHeader } from '../ui/page-header';
import { Paged } from '../ui/paged';
import { FreezeButton } from './freeze-button';
import { LockRow } from './lock-row';
import './locks.css';

export function LocksPage() {
  const isAdmin = useMay('admin');
  const actions = useAction();
  const query = usePaged(
    ['locks'],
    (cursor) => unwrap(api.GET('/locks', { params: { query: { cursor } } })),
    POLL.page,
  );
  return (
    <>
      <PageHeader title="Locks" actions={isAdmin && <FreezeButton />}>
        One pull request holds a project at a time. The others wait in line, and are planned again
        when their turn comes.
      </PageHeader>
      <ActionOutcome state={actions} />
      <div className="card">
        <Paged query={query} what="the locks" empty="No project is locked.">
          {(locks) => (
            <ul className="rows" aria-label="Locks">
              {/* By holder too, so that an open dialog never comes to name another pull. */}
              {locks.map((lock) => (
                <LockRow
                  key={`${lock.id} ${lock.holder.id}`}
                  lock={lock}
                  actions={actions}
                  isAdmin={isAdmin}
                />
              ))}
            </ul>
          )}
        </Paged>
      </div>
    </>
  );
}
