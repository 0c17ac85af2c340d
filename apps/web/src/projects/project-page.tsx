import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { PlanHistory } from '../plans/plan-history';
import { projectName } from '../text/format';
import { runPath } from '../text/paths';
import { UNRESOLVED } from '../text/unresolved';
import { PullLink } from '../ui/links';
import { LoadedPage } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { useRouteId } from '../ui/use-route-id';
import { ApplyHistory } from './apply-history';
import { ManagedState } from './managed-state';

export function ProjectPage() {
  const id = useRouteId();
  const query = useQuery({
    queryKey: ['project', id],
    queryFn: () => unwrap(api.GET('/projects/{id}', byId(id))),
    refetchInterval: POLL.page,
  });
  return (
    <LoadedPage query={query} what="the project">
      {(project) => (
        <>
          <PageHeader title={projectName(project)} trail={[{ label: 'Projects', to: '/projects' }]}>
            <span>{project.repo}</span>
            <span>
              directory <code>{project.dir}</code>
            </span>
            <span>
              workspace <code>{project.workspace}</code>
            </span>
          </PageHeader>
          {project.unresolved && (
            <Notice
              tone="bad"
              title={`${UNRESOLVED[project.unresolved].label}: nothing can be applied until this is resolved`}
            >
              {UNRESOLVED[project.unresolved].advice}{' '}
              {project.lastApply && (
                <Link to={runPath(project.lastApply.runId)}>Go to recovery</Link>
              )}
            </Notice>
          )}
          {project.lockedBy && (
            <Notice tone="info">
              Locked by <PullLink pull={project.lockedBy} />
            </Notice>
          )}
          <ApplyHistory project={project.id} />
          <PlanHistory of={{ project: project.id }} />
          <ManagedState key={project.id} project={project.id} />
        </>
      )}
    </LoadedPage>
  );
}
