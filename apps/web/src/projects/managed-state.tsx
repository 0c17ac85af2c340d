import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { StateResources } from './state-resources';
import { StateVersions } from './state-versions';
import './state.css';

/** Nothing for a project that has only ever used a backend of its own. */
export function ManagedState({ project }: { project: string }) {
  const [chosen, choose] = useState<number | null>(null);
  const query = useQuery({
    queryKey: ['state', project],
    queryFn: () => unwrap(api.GET('/projects/{id}/state', byId(project))),
    refetchInterval: POLL.page,
  });
  const state = query.data;
  if (!state) {
    return (
      query.error && (
        <Card title="State versions">
          <Loaded query={query} what="the state">
            {() => null}
          </Loaded>
        </Card>
      )
    );
  }
  if (!state.managed && !state.current) return null;
  const shown = chosen ?? state.current?.version;
  return (
    <>
      <StateVersions project={project} state={state} shown={shown} onShow={choose} />
      {shown !== undefined && <StateResources key={shown} project={project} version={shown} />}
    </>
  );
}
