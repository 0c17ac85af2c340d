import { Progress } from '@mantine/core';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { Reply, Run } from '../api/types';
import { usePaged } from '../api/use-paged';
import { number } from '../text/format';
import { isLive, type Status } from '../text/statuses';
import { Card } from '../ui/card';
import { Paged } from '../ui/paged';
import { ChangeSign, Tag } from '../ui/tag';

type Step = Reply<'getRunProgress'>['items'][number]['status'];

const LIVE: Record<Step, Status> = {
  waiting: { label: 'Waiting', tone: 'neutral' },
  running: { label: 'Running', tone: 'info', busy: true },
  done: { label: 'Done', tone: 'good' },
  failed: { label: 'Failed', tone: 'bad' },
};

const ENDED: Record<Step, Status> = {
  ...LIVE,
  waiting: { label: 'Not reported', tone: 'neutral' },
  running: { label: 'Unfinished', tone: 'warn' },
};

/** What was under way when the engine was cut off may exist all the same. */
const IN_DOUBT: Status = { label: 'In doubt', tone: 'warn' };
const CUT_OFF: Record<Step, Status> = { ...ENDED, running: IN_DOUBT, failed: IN_DOUBT };

export function ApplyProgress({ run }: { run: Run }) {
  const { id } = run;
  const live = isLive(run);
  const tags = live ? LIVE : run.outcome === 'unknown' ? CUT_OFF : ENDED;
  const query = usePaged(
    ['progress', id, run.status],
    (cursor) =>
      unwrap(
        api.GET('/runs/{id}/progress', { params: { path: { id }, query: { cursor, limit: 15 } } }),
      ),
    live && POLL.live,
  );
  const { done = 0, total = 0 } = query.data?.pages[0] ?? {};
  return (
    <Card
      title="Progress"
      aside={
        total > 0 && (
          <span className="muted small">
            {number(done)} of {number(total)} done
          </span>
        )
      }
    >
      {total > 0 && (
        <Progress
          aria-label="Resources done"
          size={4}
          radius={0}
          color="green.8"
          value={Math.floor((100 * done) / total)}
        />
      )}
      <Paged query={query} what="the progress" empty="This plan changes no resources.">
        {(items) => (
          <ul className="rows progress">
            {items.map(({ address, action, status }, index) => (
              <li key={index}>
                <ChangeSign action={action} />
                <span className="grow mono">{address}</span>
                <Tag {...tags[status]} />
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
