import { useQuery } from '@tanstack/react-query';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { FleetNode, Reply } from '../api/types';
import { number, plural } from '../text/format';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { Time } from '../ui/time';
import { NodeRow } from './node-row';
import './workers.css';

type PhaseLoad = Reply<'listWorkers'>['phases'][number];

const ROLES: { role: FleetNode['role']; title: string }[] = [
  { role: 'server', title: 'Servers' },
  { role: 'plan', title: 'Plan workers' },
  { role: 'apply', title: 'Apply workers' },
];

export function WorkersPage() {
  const query = useQuery({
    queryKey: ['workers'],
    queryFn: () => unwrap(api.GET('/workers')),
    refetchInterval: POLL.page,
  });
  return (
    <>
      <PageHeader title="Workers">
        Plans and applies wait in separate queues, for workers of their own role or a server’s
        embedded ones.
      </PageHeader>
      <Loaded query={query} what="the workers">
        {({ phases, nodes }) => (
          <>
            {phases.map(
              (load) => load.liveWorkers === 0 && <NoWorker key={load.phase} {...load} />,
            )}
            <ul className="tiles card padded" aria-label="Queues">
              {phases.map((load) => (
                <Queue key={load.phase} {...load} />
              ))}
            </ul>
            {ROLES.map(({ role, title }) => {
              const ofRole = nodes.filter((node) => node.role === role);
              if (ofRole.length === 0) return null;
              return (
                <Card key={role} title={title} count={ofRole.length}>
                  <ul className="rows">
                    {ofRole.map((node) => (
                      <NodeRow key={node.id} node={node} />
                    ))}
                  </ul>
                </Card>
              );
            })}
          </>
        )}
      </Loaded>
    </>
  );
}

function NoWorker({ phase }: PhaseLoad) {
  return (
    <Notice tone="bad" title={`No ${phase} worker is live`} role="alert">
      No {phase} can start until one checks in. Start <code>planlock worker --role {phase}</code>,
      or read the log of one that has gone silent.
    </Notice>
  );
}

function Queue({ phase, queued, queuedSince, liveWorkers }: PhaseLoad) {
  const tone = queued > 0 ? 'info' : 'neutral';
  return (
    <li className="queue" data-tone={liveWorkers === 0 ? 'bad' : tone}>
      <strong>{number(queued)}</strong> {phase} {queued === 1 ? 'run' : 'runs'} queued
      <p className="small">
        {plural(liveWorkers, 'live worker')}
        {queuedSince && (
          <>
            ; the oldest run was queued <Time at={queuedSince} />
          </>
        )}
      </p>
    </li>
  );
}
