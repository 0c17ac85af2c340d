import { skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useEffectEvent } from 'react';
import { api, byId, unwrap } from './client';
import { POLL, refreshAll } from './query-client';
import type { Action } from './types';

export interface ActionRequest {
  /** What it is called in "… was refused". */
  name: string;
  /** What to say once it is done, if the server says nothing. */
  done: string;
  send: () => Promise<Action>;
  onDone?: (action: Action) => void;
}

export type ActionState = ReturnType<typeof useAction>;

/** Sends one action at a time, and follows it until it is done or refused. */
export function useAction() {
  const sent = useMutation({ mutationFn: (request: ActionRequest) => request.send() });
  const pendingId = sent.data?.status === 'pending' ? sent.data.id : null;
  const followed = useQuery({
    queryKey: ['action', pendingId],
    queryFn: pendingId ? () => unwrap(api.GET('/actions/{id}', byId(pendingId))) : skipToken,
    refetchInterval: ({ state }) =>
      state.data && state.data.status !== 'pending' ? false : POLL.live,
  });
  const action = followed.data ?? sent.data;

  const settle = useEffectEvent((settled: Action) => {
    void refreshAll();
    if (settled.status === 'done') sent.variables?.onDone?.(settled);
  });
  useEffect(() => {
    if (action && action.status !== 'pending') settle(action);
  }, [action]);

  return {
    start: sent.mutate,
    request: sent.variables,
    action,
    error: sent.error ?? followed.error,
    busy: sent.isPending || action?.status === 'pending',
  };
}
