import { Link } from 'react-router';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { usePaged } from '../api/use-paged';
import { pullName } from '../text/format';
import { runPath } from '../text/paths';
import { runStatus } from '../text/statuses';
import { Card } from '../ui/card';
import { Commit } from '../ui/links';
import { Paged } from '../ui/paged';
import { CountsInline, Tag } from '../ui/tag';
import { Time } from '../ui/time';

export function ApplyHistory({ project }: { project: string }) {
  const query = usePaged(
    ['applies', project],
    (cursor) =>
      unwrap(
        api.GET('/runs', { params: { query: { project, phase: 'apply', cursor, limit: 10 } } }),
      ),
    POLL.page,
  );
  return (
    <Card title="Applies">
      <Paged query={query} what="the applies" empty="Planlock has not applied this project yet.">
        {(runs) => (
          <ul className="rows">
            {runs.map((run) => (
              <li key={run.id}>
                <div className="grow facts">
                  <Link className="row-link" to={runPath(run.id)}>
                    {pullName(run.plan.pull)} {run.plan.pull.title}
                  </Link>
                  <span className="muted small">
                    <Commit sha={run.plan.headSha} />
                  </span>
                  <span className="muted small">
                    by {run.actor} <Time at={run.createdAt} />
                  </span>
                </div>
                <CountsInline counts={run.plan.counts} />
                <Tag {...runStatus(run)} />
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
