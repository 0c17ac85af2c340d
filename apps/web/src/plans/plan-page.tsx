import { useQuery } from '@tanstack/react-query';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { Plan } from '../api/types';
import { projectName } from '../text/format';
import { planStatus } from '../text/statuses';
import { Commit, ForgeLink, pullCrumb } from '../ui/links';
import { LoadedPage } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { Tag } from '../ui/tag';
import { Time } from '../ui/time';
import { useRouteId } from '../ui/use-route-id';
import { AwaitedValues } from './awaited-values';
import { Decision } from './decision';
import { Hazards } from './hazards';
import { PlanNotices } from './plan-notices';
import { isSettling } from './plan-stage';
import { PlanTabs } from './plan-tabs';
import { Policies } from './policies';
import { Summary } from './summary';
import { useGate } from './use-gate';
import './plans.css';

export function PlanPage() {
  const id = useRouteId();
  const query = useQuery({
    queryKey: ['plan', id],
    queryFn: () => unwrap(api.GET('/plans/{id}', byId(id))),
    refetchInterval: ({ state }) => (state.data && isSettling(state.data) ? POLL.live : POLL.page),
  });
  return (
    <LoadedPage query={query} what="the plan">
      {(plan) => (
        <>
          <PageHeader
            title={`Plan of ${projectName(plan.project)}`}
            trail={[{ label: 'Inbox', to: '/' }, pullCrumb(plan.pull)]}
            status={<Tag {...planStatus(plan)} />}
            actions={<ForgeLink pull={plan.pull} />}
          >
            <span className="lead">{plan.pull.title}</span>
            <span>by {plan.pull.author}</span>
            <Commit sha={plan.headSha} />
            <span>
              planned <Time at={plan.createdAt} />
            </span>
          </PageHeader>
          <PlanNotices plan={plan} />
          <PlanBody key={plan.id} plan={plan} />
        </>
      )}
    </LoadedPage>
  );
}

function PlanBody({ plan }: { plan: Plan }) {
  const asked = useGate(plan);
  return (
    <div className="plan-layout" data-summary={plan.counts ? '' : undefined}>
      {plan.counts && (
        <div className="plan-review">
          <Summary plan={plan} counts={plan.counts} />
          <Hazards plan={plan} gate={asked.gate} />
          <Policies plan={plan} gate={asked.gate} />
          {plan.awaitedCount > 0 && <AwaitedValues plan={plan} />}
        </div>
      )}
      <Decision plan={plan} {...asked} />
      <PlanTabs key={String(plan.status === 'planning')} plan={plan} />
    </div>
  );
}
