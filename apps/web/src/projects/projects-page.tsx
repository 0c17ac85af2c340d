import { Link } from 'react-router';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { Project } from '../api/types';
import { usePaged } from '../api/use-paged';
import { projectName, pullName, repoName } from '../text/format';
import { projectPath } from '../text/paths';
import { applyStatus } from '../text/statuses';
import { UNRESOLVED } from '../text/unresolved';
import { PageHeader } from '../ui/page-header';
import { Paged } from '../ui/paged';
import { SearchInput } from '../ui/search-input';
import { Tag } from '../ui/tag';
import { Time } from '../ui/time';
import { useSearch } from '../ui/use-search';

export function ProjectsPage() {
  const { text, setText, search } = useSearch();
  const query = usePaged(
    ['projects', search],
    (cursor) => unwrap(api.GET('/projects', { params: { query: { search, cursor } } })),
    POLL.slow,
  );
  return (
    <>
      <PageHeader
        title="Projects"
        actions={<SearchInput label="Search projects" value={text} onChange={setText} />}
      />
      <div className="card">
        <Paged
          query={query}
          what="the projects"
          empty={
            search
              ? 'No project matches.'
              : 'A project appears here once a pull request has planned it.'
          }
        >
          {(projects) => (
            <ul className="rows" aria-label="Projects">
              {projects.map((project) => (
                <Row key={project.id} project={project} />
              ))}
            </ul>
          )}
        </Paged>
      </div>
    </>
  );
}

function Row({ project }: { project: Project }) {
  const { lockedBy, lastApply, unresolved } = project;
  const status = lastApply
    ? applyStatus(lastApply.outcome)
    : ({ label: 'Never applied', tone: 'neutral' } as const);
  return (
    <li>
      <div className="grow">
        <Link className="row-link" to={projectPath(project.id)}>
          <strong>{projectName(project)}</strong>
        </Link>
        <p className="facts muted small">
          <span>{repoName(project.repo)}</span>
          {project.name && project.name !== project.dir && <span>directory {project.dir}</span>}
          {lastApply && (
            <span>
              last apply by {lastApply.actor} <Time at={lastApply.at} />
            </span>
          )}
        </p>
      </div>
      {lockedBy && <Tag label={`Locked by ${pullName(lockedBy)}`} tone="info" />}
      {unresolved ? <Tag label={UNRESOLVED[unresolved].label} tone="bad" /> : <Tag {...status} />}
    </li>
  );
}
