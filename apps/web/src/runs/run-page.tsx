import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { useMay } from '../api/session';
import type { Run } from '../api/types';
import { useAction } from '../api/use-action';
import { RunLog } from '../log/run-log';
import { CancelButton } from '../plans/cancel-button';
import { duration, projectName } from '../text/format';
import { applyStoryPath, planPath } from '../text/paths';
import { isLive, runStatus } from '../text/statuses';
import { ActionOutcome } from '../ui/action-outcome';
import { Card } from '../ui/card';
import { Commit, pullCrumb } from '../ui/links';
import { LoadedPage } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { Paragraphs } from '../ui/prose';
import { Tag } from '../ui/tag';
import { Time, useNow } from '../ui/time';
import { useRouteId } from '../ui/use-route-id';
import { OUTCOME_ADVICE } from './outcome-advice';
import { ApplyProgress } from './progress';
import { RecoveryCard } from './recovery-card';
import './runs.css';

export function RunPage() {
  const id = useRouteId();
  const query = useQuery({
    queryKey: ['run', id],
    queryFn: () => unwrap(api.GET('/runs/{id}', byId(id))),
    // Slowly afterwards, as a lost worker's result can still arrive.
    refetchInterval: ({ state }) => (state.data && isLive(state.data) ? POLL.live : POLL.slow),
  });
  return (
    <LoadedPage query={query} what="the run">
      {(run) => <RunView run={run} />}
    </LoadedPage>
  );
}

function RunView({ run }: { run: Run }) {
  const { plan, phase, startedAt } = run;
  const actions = useAction();
  const mayAct = useMay('act');
  const mayAudit = useMay('audit');
  const live = isLive(run);
  const status = runStatus(run);
  const applies = phase === 'apply' && (live || run.outcome !== null);
  return (
    <>
      <PageHeader
        title={`${phase === 'apply' ? 'Apply' : 'Plan run'} of ${projectName(plan.project)}`}
        trail={[{ label: 'Inbox', to: '/' }, pullCrumb(plan.pull)]}
        status={<Tag {...status} />}
        actions={
          <>
            {mayAct && live && !run.stopRequested && (
              <CancelButton planId={plan.id} phase={phase} actions={actions} />
            )}
            {mayAudit && run.outcome && (
              <Button component={Link} to={applyStoryPath(run.id)} size="xs" variant="default">
                Audit trail
              </Button>
            )}
            <Button component={Link} to={planPath(plan.id)} size="xs" variant="default">
              View plan
            </Button>
          </>
        }
      >
        <span className="lead">{plan.pull.title}</span>
        <Commit sha={plan.headSha} />
        <span>
          started by {run.actor} <Time at={run.createdAt} />
        </span>
        {startedAt && <Elapsed from={startedAt} to={run.endedAt} />}
      </PageHeader>
      {(live || actions.action?.status !== 'done') && <ActionOutcome state={actions} />}
      {run.refusal.length > 0 && (
        <Notice tone="bad" title="The gate refused this apply, and nothing was changed">
          <Paragraphs texts={run.refusal} />
        </Notice>
      )}
      {run.outcome && run.outcome !== 'applied' && (
        <Notice tone={status.tone}>{OUTCOME_ADVICE[run.outcome]}</Notice>
      )}
      {run.outcome && <RecoveryCard run={run} />}
      <div className="run-layout">
        {applies && <ApplyProgress run={run} />}
        <Card title="Log">
          <RunLog runId={run.id} live={live} startAtEnd={live || status.tone === 'bad'} />
        </Card>
      </div>
    </>
  );
}

function Elapsed({ from, to }: { from: string; to: string | null }) {
  const now = useNow(1000);
  return (
    <span>
      {to ? 'took' : 'running for'} {duration((to ? Date.parse(to) : now) - Date.parse(from), true)}
    </span>
  );
}
