import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { pullName } from '../text/format';
import { planPath, runPath } from '../text/paths';
import { policyStatus } from '../text/statuses';
import { Card } from '../ui/card';
import { LoadedPage } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { Person } from '../ui/person';
import { Tag } from '../ui/tag';
import { useRouteId } from '../ui/use-route-id';
import { EventTable } from './event-table';
import { outcomeTone, subjectProject } from './event-words';

export function ApplyStoryPage() {
  const id = useRouteId();
  const query = useQuery({
    queryKey: ['apply-story', id],
    queryFn: () => unwrap(api.GET('/audit/applies/{id}', byId(id))),
    refetchInterval: ({ state }) => state.data?.outcome === null && POLL.page,
  });
  return (
    <LoadedPage query={query} what="the apply">
      {({ subject, outcome, events, accepted, policies, ...people }) => (
        <>
          <PageHeader
            title={`Story of the apply of ${subjectProject(subject) ?? 'a project'}`}
            trail={[{ label: 'Audit log', to: '/audit' }]}
            status={<Tag label={outcome ?? 'not finished'} tone={outcomeTone(outcome ?? '')} />}
            actions={
              <>
                {subject.plan && (
                  <Button component={Link} to={planPath(subject.plan)} size="xs" variant="default">
                    View plan
                  </Button>
                )}
                <Button component={Link} to={runPath(id)} size="xs" variant="default">
                  View log
                </Button>
              </>
            }
          >
            <span>
              {subject.repo} {pullName({ number: subject.pull ?? 0 })}
            </span>
            <span>
              commit <code>{subject.commit}</code>
            </span>
          </PageHeader>
          <ol className="card story" aria-label="Who did what">
            <Step title="Opened by" names={[people.author]} />
            <Step title="Pushed by" names={people.pushers} none="No push was seen" />
            <Step title="Planned by" names={[people.plannedBy]} />
            <Step title="Approved by" names={people.approvers} none="Nobody" />
            <Step title="Applied by" names={[people.appliedBy]} />
          </ol>
          {accepted.length > 0 && (
            <Card title="Accepted">
              <ul className="rows">
                {accepted.map(({ name, by }) => (
                  <li key={name}>
                    <strong className="grow mono">{name}</strong>
                    <By verb="accepted" names={by} />
                  </li>
                ))}
              </ul>
            </Card>
          )}
          {policies.length > 0 && (
            <Card title="Policies">
              <ul className="rows">
                {policies.map(({ set, outcome: result, approvers }) => (
                  <li key={set}>
                    <strong className="grow">{set}</strong>
                    <Tag {...policyStatus(result, false)} />
                    <By verb="approved" names={approvers} />
                  </li>
                ))}
              </ul>
            </Card>
          )}
          <Card title="Events" count={events.length}>
            <EventTable events={events} />
          </Card>
        </>
      )}
    </LoadedPage>
  );
}

function Step({ title, names, none }: { title: string; names: string[]; none?: string }) {
  return (
    <li>
      <p className="muted small">{title}</p>
      <p className="row">
        {names.length > 0 ? names.map((name) => <Person key={name} name={name} />) : none}
      </p>
    </li>
  );
}

function By({ verb, names }: { verb: string; names: string[] }) {
  if (names.length === 0) return null;
  return (
    <span className="row">
      <span className="muted small">{verb} by</span>
      {names.map((name) => (
        <Person key={name} name={name} />
      ))}
    </span>
  );
}
