import { useQuery } from '@tanstack/react-query';
import { Link, Navigate } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { Pull } from '../api/types';
import { PlanHistory } from '../plans/plan-history';
import { isFix, projectName } from '../text/format';
import { fixPath, planPath } from '../text/paths';
import type { Status } from '../text/statuses';
import { Card, Empty } from '../ui/card';
import { Commit, ForgeLink, PullLink } from '../ui/links';
import { LoadedPage } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { Paragraphs } from '../ui/prose';
import { CountsInline, Tag } from '../ui/tag';
import { Time } from '../ui/time';
import { useRouteId } from '../ui/use-route-id';
import { projectStatus } from './pull-statuses';

const STATES: Record<Pull['state'], Status> = {
  open: { label: 'Open', tone: 'good' },
  merged: { label: 'Merged', tone: 'special' },
  closed: { label: 'Closed', tone: 'neutral' },
};

export function PullPage() {
  const id = useRouteId();
  const query = useQuery({
    queryKey: ['pull', id],
    queryFn: () => unwrap(api.GET('/pulls/{id}', byId(id))),
    refetchInterval: POLL.page,
  });
  if (query.data && isFix(query.data)) return <Navigate to={fixPath(id)} replace />;
  return (
    <LoadedPage query={query} what="the pull request">
      {(pull) => (
        <>
          <PageHeader
            title={pull.title}
            trail={[{ label: 'Inbox', to: '/' }]}
            status={<Tag {...STATES[pull.state]} />}
            actions={<ForgeLink pull={pull} />}
          >
            <span>
              {pull.repo} #{pull.number}
            </span>
            <span>by {pull.author}</span>
            <span>
              <code>{pull.headBranch}</code> into <code>{pull.baseBranch}</code>
            </span>
            <Commit sha={pull.headSha} />
          </PageHeader>
          <Notices pull={pull} />
          <Card title="Projects" count={pull.projects.length}>
            {pull.projects.length === 0 && <Empty>This pull request has no project to plan.</Empty>}
            <ul className="rows">
              {pull.projects.map((entry, index) => (
                <ProjectRow key={index} entry={entry} />
              ))}
            </ul>
          </Card>
          <PlanHistory of={{ pull: pull.id }} />
        </>
      )}
    </LoadedPage>
  );
}

function Notices({ pull }: { pull: Pull }) {
  return (
    <>
      {pull.problem && (
        <Notice tone="bad" title="This pull request cannot be planned">
          <Paragraphs texts={[pull.problem]} />
        </Notice>
      )}
      {pull.state === 'closed' && pull.projects.some(({ applied }) => applied) && (
        <Notice tone="bad" title="Applied, but closed without a merge">
          The infrastructure has changes that <code>{pull.baseBranch}</code> does not.
        </Notice>
      )}
      {pull.awaitsApply && (
        <Notice tone="warn" title="Merged, but not yet applied">
          <code>{pull.baseBranch}</code> is ahead of the infrastructure. Open a plan to see what it
          still needs, or unlock it to give it up.
        </Notice>
      )}
      {pull.waitsFor.length > 0 && (
        <Notice tone="warn" title="Waiting for a lock">
          {pull.waitsFor.map(({ project, holder, place }, index) => (
            <p key={index}>
              <strong>{projectName(project)}</strong> is held by <PullLink pull={holder} />. This
              pull request is number {place} in line.
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}

function ProjectRow({ entry }: { entry: Pull['projects'][number] }) {
  const { project, plan } = entry;
  const name = <strong>{projectName(project)}</strong>;
  return (
    <li>
      <div className="grow">
        {plan ? (
          <Link className="row-link" to={planPath(plan.id)}>
            {name}
          </Link>
        ) : (
          name
        )}
        <p className="facts muted small">
          <span>directory {project.dir}</span>
          <span>workspace {project.workspace}</span>
          {plan && <Time at={plan.createdAt} />}
        </p>
      </div>
      <CountsInline counts={plan?.counts ?? null} />
      <Tag {...projectStatus(entry)} />
    </li>
  );
}
