import { Link } from 'react-router';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { Pull } from '../api/types';
import { usePaged } from '../api/use-paged';
import { pullName, repoName } from '../text/format';
import { pullPath } from '../text/paths';
import { Card } from '../ui/card';
import { Paged } from '../ui/paged';
import { Tag } from '../ui/tag';
import { pullStatuses } from './pull-statuses';

export function OpenPulls() {
  const query = usePaged(
    ['pulls'],
    (cursor) => unwrap(api.GET('/pulls', { params: { query: { cursor } } })),
    POLL.page,
  );
  return (
    <Card title="Open pull requests">
      <Paged
        query={query}
        what="the pull requests"
        empty="Open a pull request that changes a Terraform or OpenTofu project, and its plan appears here."
      >
        {(pulls) => (
          <ul className="rows">
            {pulls.map((pull) => (
              <Row key={pull.id} pull={pull} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function Row({ pull }: { pull: Pull }) {
  return (
    <li>
      <div className="grow">
        <Link className="row-link" to={pullPath(pull.id)}>
          <strong>{pull.title}</strong>
        </Link>
        <p className="facts muted small">
          <span>
            {repoName(pull.repo)} {pullName(pull)}
          </span>
          <span>by {pull.author}</span>
        </p>
      </div>
      <div className="row">
        {pullStatuses(pull).map((status) => (
          <Tag key={status.label} {...status} />
        ))}
      </div>
    </li>
  );
}
