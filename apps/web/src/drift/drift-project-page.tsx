import { Button } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Link, useSearchParams } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import { POLL, refreshAll } from '../api/query-client';
import { driftPath } from '../text/paths';
import { Card, Empty } from '../ui/card';
import { OutsideLink } from '../ui/links';
import { LoadedPage } from '../ui/loaded';
import { ErrorNotice, Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { Time } from '../ui/time';
import { useRouteId } from '../ui/use-route-id';
import { CheckResult } from './check-result';
import { CheckTags } from './check-tags';
import { CheckHistory, FixHistory } from './history';
import { watchedName } from './words';
import './drift.css';

export function DriftProjectPage() {
  const id = useRouteId();
  const chosen = useSearchParams()[0].get('check');
  const query = useQuery({
    queryKey: ['drift-project', id],
    queryFn: () => unwrap(api.GET('/drift/projects/{id}', byId(id))),
    refetchInterval: ({ state }) => (state.data?.pending ? POLL.live : POLL.page),
  });
  const checkNow = useMutation({
    mutationFn: () => unwrap(api.POST('/drift/projects/{id}/checks', byId(id))),
    onSuccess: refreshAll,
  });
  return (
    <LoadedPage query={query} what="the project">
      {(watched) => {
        const { latest, pending, schedule } = watched;
        const checkId = chosen ?? latest?.id;
        return (
          <>
            <PageHeader
              title={`Drift in ${watchedName(watched)}`}
              trail={[{ label: 'Drift', to: '/drift' }]}
              status={<CheckTags check={pending ?? latest} />}
              actions={
                <>
                  <OutsideLink url={watched.issueUrl} label="Open issue" />
                  {watched.canCheck && (
                    <Button
                      size="xs"
                      variant="default"
                      disabled={pending !== null || checkNow.isPending}
                      onClick={() => checkNow.mutate()}
                    >
                      Check now
                    </Button>
                  )}
                </>
              }
            >
              <span>{watched.repo}</span>
              <span>
                <code>{schedule.cron}</code> in {schedule.timeZone}
              </span>
              <span>
                next check <Time at={watched.nextCheckAt} />
              </span>
            </PageHeader>
            <ErrorNotice title="The check did not start" error={checkNow.error} />
            {checkId !== latest?.id && (
              <Notice tone="info" title="This is an earlier check">
                <Link to={driftPath(id)}>Go to the latest</Link>
              </Notice>
            )}
            {checkId ? (
              <CheckResult key={checkId} id={checkId} isLatest={checkId === latest?.id} />
            ) : (
              <Card title="Findings">
                <Empty>No check of this project has ended yet.</Empty>
              </Card>
            )}
            <FixHistory projectId={id} />
            <CheckHistory watched={watched} shownId={checkId} />
          </>
        );
      }}
    </LoadedPage>
  );
}
