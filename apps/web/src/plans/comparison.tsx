import { Link } from 'react-router';
import { api, unwrap } from '../api/client';
import type { ChangeAction } from '../api/types';
import { usePaged } from '../api/use-paged';
import { CHANGES } from '../text/changes';
import { plural, shortSha } from '../text/format';
import { planPath } from '../text/paths';
import { Empty } from '../ui/card';
import { Notice } from '../ui/notice';
import { Paged } from '../ui/paged';
import { Tag } from '../ui/tag';
import { Time } from '../ui/time';

export function Comparison({ planId: id }: { planId: string }) {
  const query = usePaged(['comparison', id], (cursor) =>
    unwrap(api.GET('/plans/{id}/comparison', { params: { path: { id }, query: { cursor } } })),
  );
  const first = query.data?.pages[0];
  if (first && !first.previous)
    return <Empty>This is the project’s first plan on this pull request.</Empty>;
  return (
    <>
      {first?.previous && (
        <div className="padded">
          <Notice tone={first.sameFingerprint ? 'good' : 'info'} title={headline(first)}>
            Compared with{' '}
            <Link to={planPath(first.previous.id)}>
              the plan of {shortSha(first.previous.headSha)}
            </Link>
            , made <Time at={first.previous.createdAt} />.{' '}
            {first.sameFingerprint
              ? 'Approvals that still stand carry over.'
              : 'Its approvals do not carry over.'}
          </Notice>
        </div>
      )}
      {first?.total !== 0 && (
        <Paged query={query} what="the comparison" empty="No resource differs.">
          {(items) => (
            <ul className="rows ruled" aria-label="Differences">
              {items.map(({ address, before, after }, index) => (
                <li key={index}>
                  <span className="grow mono">{address}</span>
                  {before === after ? (
                    <span className="row">
                      <Change action={after} /> <span className="muted">with other values</span>
                    </span>
                  ) : (
                    <span className="row">
                      <span className="muted">was</span> <Change action={before} />{' '}
                      <span className="muted">now</span> <Change action={after} />
                    </span>
                  )}
                </li>
              ))}
            </ul>
          )}
        </Paged>
      )}
    </>
  );
}

function headline({ sameFingerprint, total }: { sameFingerprint: boolean; total: number }): string {
  if (sameFingerprint) return 'The same as the previous plan';
  if (total > 0) return `It differs in ${plural(total, 'resource')}`;
  return 'The changes look the same, but the code, a masked value or a version differs';
}

function Change({ action }: { action: ChangeAction | null }) {
  return action ? (
    <Tag label={CHANGES[action].verb} tone={CHANGES[action].tone} />
  ) : (
    <Tag label="Unchanged" tone="neutral" />
  );
}
