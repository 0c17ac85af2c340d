import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError, isRefusal } from './api-error';

export const SESSION_KEY = ['session'];

/** How often to ask again, in milliseconds. */
export const POLL = { live: 1000, page: 5000, slow: 15_000 };

function noticeSignOut(error: Error) {
  if (error instanceof ApiError && error.status === 401) {
    void queryClient.invalidateQueries({ queryKey: SESSION_KEY }, { cancelRefetch: false });
  }
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    queries: {
      retry: (failures, error) => failures < 1 && !isRefusal(error),
      networkMode: 'always',
      refetchOnReconnect: true,
    },
    // A click made offline must fail now, not be sent when nobody expects it any more.
    mutations: { networkMode: 'always' },
  },
});

export function refreshAll() {
  return queryClient.invalidateQueries();
}
