import { Tabs } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { useSearchParams } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import type { Plan } from '../api/types';
import { Dependencies } from '../graph/dependencies';
import { LogViewer } from '../log/log-viewer';
import { RunLog } from '../log/run-log';
import { Loaded } from '../ui/loaded';
import { Comparison } from './comparison';
import { PlanDetails } from './plan-details';
import { lastRunId } from './plan-stage';
import { Resources } from './resources';

export function PlanTabs({ plan }: { plan: Plan }) {
  const [search, setSearch] = useSearchParams();
  const tabs = [
    ...(plan.counts
      ? [
          { id: 'changes', label: 'Changes', panel: <Resources plan={plan} /> },
          { id: 'graph', label: 'Graph', panel: <Dependencies planId={plan.id} /> },
          {
            id: 'comparison',
            label: 'Since previous plan',
            panel: <Comparison planId={plan.id} />,
          },
        ]
      : []),
    { id: 'output', label: 'Raw output', panel: <Output plan={plan} /> },
    { id: 'details', label: 'Details', panel: <PlanDetails plan={plan} /> },
  ];
  // An operation that touches no single resource has its whole preview in the output.
  const isAllText = plan.operation && !Object.values(plan.counts ?? {}).some(Boolean);
  const wanted = search.get('tab') ?? (isAllText ? 'output' : null);
  const current = tabs.find(({ id }) => id === wanted) ?? tabs[0];
  return (
    <Tabs
      className="card plan-tabs"
      keepMounted={false}
      value={current?.id}
      onChange={(tab) => setSearch(tab ? { tab } : {}, { replace: true, preventScrollReset: true })}
    >
      <Tabs.List aria-label="Plan">
        {tabs.map(({ id, label }) => (
          <Tabs.Tab key={id} value={id}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {tabs.map(({ id, panel }) => (
        <Tabs.Panel key={id} value={id}>
          {panel}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}

function Output({ plan }: { plan: Plan }) {
  const runId = lastRunId(plan, 'plan');
  return plan.status === 'planning' && runId ? (
    <RunLog key={runId} runId={runId} live startAtEnd />
  ) : (
    <FinalOutput plan={plan} />
  );
}

function FinalOutput({ plan }: { plan: Plan }) {
  const query = useQuery({
    queryKey: ['plan-output', plan.id],
    queryFn: () => unwrap(api.GET('/plans/{id}/output', byId(plan.id))),
    refetchOnWindowFocus: false,
  });
  const text = query.data?.text.trimEnd();
  const lines = useMemo(() => (text ? text.split('\n') : []), [text]);
  return (
    <Loaded query={query} what="the output">
      {() => (
        <LogViewer
          name="output"
          lines={lines}
          startAtEnd={plan.status === 'failed'}
          empty="This plan left no output."
        />
      )}
    </Loaded>
  );
}
