import { Link } from 'react-router';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { InboxItem } from '../api/types';
import { usePaged } from '../api/use-paged';
import { projectName, pullName, repoName } from '../text/format';
import { planPath, pullPath, runPath } from '../text/paths';
import type { Status } from '../text/statuses';
import { Card } from '../ui/card';
import { Paged } from '../ui/paged';
import { CountsInline, Tag } from '../ui/tag';
import { Time } from '../ui/time';

const KINDS: Record<InboxItem['kind'], Status & { advice?: string }> = {
  'to-approve': { label: 'To approve', tone: 'warn' },
  'to-apply': { label: 'To apply', tone: 'good' },
  planning: { label: 'Planning', tone: 'info', busy: true },
  applying: { label: 'Applying', tone: 'info', busy: true },
  'outcome-unknown': {
    label: 'Outcome unknown',
    tone: 'bad',
    advice: 'Its worker was lost. Check what was applied, then resolve it.',
  },
  'state-rescued': {
    label: 'State rescued',
    tone: 'bad',
    advice: 'Its state could not be saved. Push the copy that Planlock kept.',
  },
  'apply-failed': {
    label: 'Apply failed',
    tone: 'bad',
    advice: 'Some changes may have been made. Read the log, then plan again.',
  },
  'merged-not-applied': {
    label: 'Merged, not applied',
    tone: 'warn',
    advice: 'The base branch is ahead of the infrastructure until this is applied.',
  },
  'applied-not-merged': {
    label: 'Applied, not merged',
    tone: 'warn',
    advice: 'The infrastructure is ahead of the base branch until this is merged.',
  },
};

interface Props {
  section: 'waiting' | 'running' | 'attention';
  title: string;
  /** Without it, the section appears only when it has something to show. */
  empty?: string;
}

export function InboxSection({ section, title, empty }: Props) {
  const query = usePaged(
    ['inbox', section],
    (cursor) => unwrap(api.GET('/inbox', { params: { query: { section, cursor, limit: 20 } } })),
    POLL.page,
  );
  const total = query.data?.pages[0]?.total;
  if (!empty && !total && !query.isLoadingError) return null;
  return (
    <Card title={title} count={total}>
      <Paged query={query} what="the inbox" empty={empty}>
        {(items) => (
          <ul className="rows">
            {items.map((item, index) => (
              <Item key={index} {...item} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function destination({ kind, pull, plan, runId }: InboxItem): string {
  if (runId && KINDS[kind].busy) return runPath(runId);
  return plan ? planPath(plan.id) : pullPath(pull.id);
}

function Item(item: InboxItem) {
  const { kind, pull, project, plan } = item;
  return (
    <li>
      <div className="grow">
        <Link className="row-link" to={destination(item)}>
          <strong>{projectName(project)}</strong> <span className="row-title">{pull.title}</span>
        </Link>
        <p className="facts muted small">
          <span>
            {repoName(pull.repo)} {pullName(pull)}
          </span>
          <span>by {pull.author}</span>
          {plan && <Time at={plan.createdAt} />}
        </p>
        {KINDS[kind].advice && <p className="small">{KINDS[kind].advice}</p>}
      </div>
      {plan?.preview && <Tag label="Preview" tone="neutral" />}
      <CountsInline counts={plan?.counts ?? null} />
      <Tag {...KINDS[kind]} />
    </li>
  );
}
