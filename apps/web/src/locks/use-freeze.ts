import { useQuery } from '@tanstack/react-query';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';

/** Null while applies are allowed, and undefined until that is known. */
export function useFreeze() {
  return useQuery({
    queryKey: ['freeze'],
    queryFn: () => unwrap(api.GET('/freeze')),
    refetchInterval: POLL.slow,
  }).data?.frozen;
}
