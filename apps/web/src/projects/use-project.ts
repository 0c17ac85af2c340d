import { useQuery } from '@tanstack/react-query';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';

export const UNRESOLVED = {
  'outcome-unknown': {
    label: 'Outcome unknown',
    advice:
      'The worker of the last apply was lost. Make sure that it has stopped, and that the state records all that it made.',
  },
  'state-rescued': {
    label: 'State rescued',
    advice:
      'The last apply could not save its state, and Planlock kept a copy. Make sure that the backend has it.',
  },
};

export function useProject(id: string) {
  return useQuery({
    queryKey: ['project', id],
    queryFn: () => unwrap(api.GET('/projects/{id}', byId(id))),
    refetchInterval: POLL.page,
  });
}
