import { Link } from 'react-router';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { usePaged } from '../api/use-paged';
import { projectName, pullName } from '../text/format';
import { planPath } from '../text/paths';
import { planStatus } from '../text/statuses';
import { Card } from '../ui/card';
import { Commit } from '../ui/links';
import { Paged } from '../ui/paged';
import { CountsInline, Tag } from '../ui/tag';
import { Time } from '../ui/time';

export function PlanHistory({ of }: { of: { pull: string } | { project: string } }) {
  const query = usePaged(
    ['plans', of],
    (cursor) => unwrap(api.GET('/plans', { params: { query: { ...of, cursor, limit: 20 } } })),
    POLL.page,
  );
  return (
    <Card title="Plan history">
      <Paged query={query} what="the plans" empty="Nothing has been planned yet.">
        {(plans) => (
          <ul className="rows">
            {plans.map((plan) => (
              <li key={plan.id}>
                <div className="grow facts">
                  <Link className="row-link" to={planPath(plan.id)}>
                    {'pull' in of
                      ? `Plan of ${projectName(plan.project)}`
                      : `${pullName(plan.pull)} ${plan.pull.title}`}
                  </Link>
                  <span className="muted small">
                    <Commit sha={plan.headSha} />
                  </span>
                  <span className="muted small">
                    <Time at={plan.createdAt} />
                  </span>
                </div>
                <CountsInline counts={plan.counts} />
                <Tag {...planStatus(plan)} />
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
