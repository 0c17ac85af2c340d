import { skipToken, useQuery } from '@tanstack/react-query';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { Reply } from '../api/types';

export type Recovery = Reply<'getRunRecovery'>;

export function useRecovery(runId: string | null | undefined) {
  return useQuery({
    queryKey: ['recovery', runId],
    queryFn: runId ? () => unwrap(api.GET('/runs/{id}/recovery', byId(runId))) : skipToken,
    refetchInterval: POLL.page,
  });
}
