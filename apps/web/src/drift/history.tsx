import { Link } from 'react-router';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { glimpse, usePaged } from '../api/use-paged';
import { pullName } from '../text/format';
import { fixPath } from '../text/paths';
import { Card } from '../ui/card';
import { Commit } from '../ui/links';
import { Paged } from '../ui/paged';
import { Tag } from '../ui/tag';
import { Time } from '../ui/time';
import { CheckTags } from './check-tags';
import type { DriftProject } from './types';
import { fixStatus } from './words';

export function CheckHistory({ watched, shownId }: { watched: DriftProject; shownId?: string }) {
  const { id, latest, pending } = watched;
  const query = usePaged(
    ['drift-checks', id, latest?.id, pending?.id, pending?.status],
    (cursor) => {
      const params = { path: { id }, query: { cursor, limit: 14 } };
      return unwrap(api.GET('/drift/projects/{id}/checks', { params }));
    },
  );
  return (
    <Card title="History">
      <Paged query={query} what="the checks" empty="It has not been checked yet.">
        {(checks) => (
          <ul className="rows">
            {checks.map((check) => {
              const who = check.requestedBy ? `Asked for by ${check.requestedBy}` : 'Automatic';
              const search = check.id === latest?.id ? '' : `?check=${check.id}`;
              return (
                <li key={check.id} aria-current={check.id === shownId || undefined}>
                  <div className="grow">
                    {check.endedAt ? (
                      <Link className="row-link" to={{ search }}>
                        {who}
                      </Link>
                    ) : (
                      who
                    )}
                    <p className="facts muted small">
                      <Time at={check.createdAt} />
                      {check.commitSha && <Commit sha={check.commitSha} />}
                    </p>
                  </div>
                  <CheckTags check={check} />
                </li>
              );
            })}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

export function FixHistory({ projectId: id }: { projectId: string }) {
  const query = usePaged(
    ['drift-fixes', id],
    (cursor) =>
      unwrap(
        api.GET('/drift/projects/{id}/fixes', { params: { path: { id }, query: glimpse(cursor) } }),
      ),
    POLL.page,
  );
  if (query.data?.pages[0]?.items.length === 0) return null;
  return (
    <Card title="Drift fixes">
      <Paged query={query} what="the drift fixes" empty={null}>
        {(fixes) => (
          <ul className="rows">
            {fixes.map((fix) => (
              <li key={fix.id}>
                <div className="grow">
                  <Link className="row-link" to={fixPath(fix.id)}>
                    {pullName(fix)}: {fix.title}
                  </Link>
                  <p className="facts muted small">
                    <span>by {fix.author}</span>
                    <Time at={fix.createdAt} />
                  </p>
                </div>
                <Tag {...fixStatus(fix)} />
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
