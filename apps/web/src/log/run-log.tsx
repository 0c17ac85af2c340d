import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { Loaded } from '../ui/loaded';
import { LogViewer } from './log-viewer';
import { isBehind, readOn, type Log } from './read-log';

interface Props {
  runId: string;
  live: boolean;
  startAtEnd: boolean;
}

export function RunLog({ runId: id, live, startAtEnd }: Props) {
  const query = useQuery<Log>({
    queryKey: ['log', id],
    queryFn: ({ client, queryKey }) =>
      readOn(client.getQueryData<Log>(queryKey), (from, limit) =>
        unwrap(api.GET('/runs/{id}/log', { params: { path: { id }, query: { from, limit } } })),
      ),
    structuralSharing: false,
    gcTime: 0,
    refetchInterval: ({ state: { data, error } }) => {
      if (data && !error && isBehind(data)) return 1;
      return live || error || !data?.complete ? POLL.live : false;
    },
  });

  // The final log may have replaced the live one since the last look.
  const { refetch } = query;
  useEffect(() => {
    if (!live) void refetch({ cancelRefetch: false });
  }, [live, refetch]);

  return (
    <Loaded query={query} what="the log">
      {({ lines, total }) => (
        <LogViewer
          name="log"
          lines={lines}
          total={total}
          startAtEnd={startAtEnd}
          empty={live ? 'Waiting for the first line…' : 'This run left no log.'}
        />
      )}
    </Loaded>
  );
}
