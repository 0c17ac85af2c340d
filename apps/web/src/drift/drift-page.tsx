import { Link } from 'react-router';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { usePaged } from '../api/use-paged';
import { repoName } from '../text/format';
import { driftPath } from '../text/paths';
import { PageHeader } from '../ui/page-header';
import { Paged } from '../ui/paged';
import { Prose } from '../ui/prose';
import { SearchInput } from '../ui/search-input';
import { Time } from '../ui/time';
import { useSearch } from '../ui/use-search';
import { CheckTags } from './check-tags';
import type { DriftProject } from './types';
import { watchedName } from './words';

const NOTHING_WATCHED =
  'No project is checked for drift. Give a rule in the server’s `repos.yaml` a `drift` schedule, and its projects appear here.';

export function DriftPage() {
  const { text, setText, search } = useSearch();
  const query = usePaged(
    ['drift-projects', search],
    (cursor) => unwrap(api.GET('/drift/projects', { params: { query: { search, cursor } } })),
    POLL.page,
  );
  return (
    <>
      <PageHeader
        title="Drift"
        actions={<SearchInput label="Search projects" value={text} onChange={setText} />}
      >
        Where the infrastructure differs from the default branch, as of each project’s last check.
      </PageHeader>
      <div className="card">
        <Paged
          query={query}
          what="the projects"
          empty={search ? 'No project matches.' : <Prose text={NOTHING_WATCHED} />}
        >
          {(projects) => (
            <ul className="rows" aria-label="Projects">
              {projects.map((project) => (
                <Row key={project.id} watched={project} />
              ))}
            </ul>
          )}
        </Paged>
      </div>
    </>
  );
}

function Row({ watched }: { watched: DriftProject }) {
  const { latest, pending } = watched;
  return (
    <li>
      <div className="grow">
        <Link className="row-link" to={driftPath(watched.id)}>
          <strong>{watchedName(watched)}</strong>
        </Link>
        <p className="facts muted small">
          <span>{repoName(watched.repo)}</span>
          {latest?.endedAt && (
            <span>
              checked <Time at={latest.endedAt} />
            </span>
          )}
          <span>
            next check <Time at={watched.nextCheckAt} />
          </span>
        </p>
      </div>
      {pending && <CheckTags check={pending} />}
      {(latest ?? !pending) && <CheckTags check={latest} />}
    </li>
  );
}
