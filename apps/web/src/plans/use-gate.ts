import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { Plan } from '../api/types';
import { isOpen } from './plan-stage';

// Each look at the gate asks the forge, whose rate limit all of Planlock shares.
const GATE_POLL = 2 * POLL.page;

/** Call it once on a page: each caller would poll. */
export function useGate(plan: Plan) {
  const query = useQuery({
    queryKey: ['gate', plan.id, plan.status, plan.published, plan.voidedBy],
    queryFn: () => unwrap(api.GET('/plans/{id}/gate', byId(plan.id))),
    placeholderData: keepPreviousData,
    refetchInterval: isOpen(plan) && GATE_POLL,
  });
  // The caller's rights outlast a change of the plan's status; the verdict does not.
  const mayAct = query.data?.caller.mayAct ?? false;
  return { query, mayAct, gate: query.isPlaceholderData ? undefined : query.data };
}
