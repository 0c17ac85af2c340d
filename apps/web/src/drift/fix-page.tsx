import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { ApiError } from '../api/api-error';
import { api, byId, unwrap } from '../api/client';
import { POLL, refreshAll } from '../api/query-client';
import { PlanHistory } from '../plans/plan-history';
import { projectName, pullName } from '../text/format';
import { driftPath, planPath } from '../text/paths';
import { ConfirmButton } from '../ui/confirm-button';
import { PullLink } from '../ui/links';
import { LoadedPage } from '../ui/loaded';
import { ErrorNotice, Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { Paragraphs } from '../ui/prose';
import { Tag } from '../ui/tag';
import { Time } from '../ui/time';
import { useRouteId } from '../ui/use-route-id';
import { FixWarnings, useFix } from './fix-notices';
import type { DriftFix } from './types';
import { fixStatus } from './words';

export function FixPage() {
  const query = useFix(useRouteId());
  return (
    <LoadedPage query={query} what="the drift fix">
      {(fix) => (
        <>
          <PageHeader
            title={`${pullName(fix)}: ${fix.title}`}
            trail={[
              { label: 'Drift', to: '/drift' },
              { label: projectName(fix.project), to: driftPath(fix.projectId) },
            ]}
            status={<Tag {...fixStatus(fix)} />}
            actions={
              <>
                {fix.canWithdraw && <WithdrawButton fix={fix} />}
                {fix.planId && (
                  <Button component={Link} to={planPath(fix.planId)} size="xs">
                    Go to the plan
                  </Button>
                )}
              </>
            }
          >
            <span>{fix.repo}</span>
            <span>by {fix.author}</span>
            <code>{fix.branch}</code>
            <span>
              {fix.endedAt ? 'ended' : 'expires'} <Time at={fix.endedAt ?? fix.expiresAt} />
            </span>
          </PageHeader>
          {!fix.ending && <FixWarnings warnings={fix.warnings} />}
          {!fix.ending && <Progress fix={fix} />}
          {fix.planId && <PlanHistory of={{ pull: fix.id }} />}
        </>
      )}
    </LoadedPage>
  );
}

/** What holds it up, which its proposal knows. */
function Progress({ fix }: { fix: DriftFix }) {
  const { data, error } = useQuery({
    queryKey: ['fix-proposal', fix.id, fix.planId],
    queryFn: () => unwrap(api.GET('/pulls/{id}', byId(fix.id))),
    refetchInterval: POLL.page,
  });
  // There is no proposal until the server has had its first look.
  if (error && !(error instanceof ApiError && error.status === 404))
    return <ErrorNotice title="Cannot load how far it has come" error={error} />;
  if (data?.problem) {
    return (
      <Notice tone="warn" title="It cannot be planned now">
        <Paragraphs texts={[data.problem]} />
      </Notice>
    );
  }
  const [wait] = data?.waitsFor ?? [];
  if (wait) {
    return (
      <Notice tone="warn" title="Waiting for a lock">
        The project is held by <PullLink pull={wait.holder} />. This fix is number {wait.place} in
        line, and is planned again when its turn comes.
      </Notice>
    );
  }
  return (
    <Notice tone="info" role="status">
      {fix.planId
        ? 'It is approved and applied on its plan’s page, under the same rules as a pull request.'
        : 'Its plan is about to start.'}
    </Notice>
  );
}

function WithdrawButton({ fix }: { fix: DriftFix }) {
  return (
    <ConfirmButton
      label="Withdraw"
      title={`Withdraw ${pullName(fix)}?`}
      confirm="Withdraw the fix"
      danger
      onConfirm={async () => {
        await unwrap(api.POST('/drift/fixes/{id}/withdraw', byId(fix.id)));
        void refreshAll();
      }}
    >
      <p>Its plan is discarded, and the project’s lock goes to the next in line.</p>
    </ConfirmButton>
  );
}
