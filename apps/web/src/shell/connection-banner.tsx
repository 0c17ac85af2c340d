import type { Query } from '@tanstack/react-query';
import { WifiOff } from 'lucide-react';
import { useEffect, useSyncExternalStore } from 'react';
import { isRefusal } from '../api/api-error';
import { queryClient } from '../api/query-client';

const RETRY_EVERY = 3000;

const OUTDATED = {
  type: 'active',
  predicate: ({ state }: Query) =>
    state.data !== undefined && state.error !== null && !isRefusal(state.error),
} as const;

const cache = queryClient.getQueryCache();

// Queries report while other components render, when React accepts no update.
const subscribe = (changed: () => void) => cache.subscribe(() => queueMicrotask(changed));

export function ConnectionBanner() {
  const outdated = useSyncExternalStore(subscribe, () => cache.findAll(OUTDATED).length > 0);
  return outdated && <Reconnecting />;
}

function Reconnecting() {
  // Some queries would not ask again by themselves for a long time, or ever.
  useEffect(() => {
    const retry = () => void queryClient.refetchQueries(OUTDATED, { cancelRefetch: false });
    const timer = setInterval(retry, RETRY_EVERY);
    return () => clearInterval(timer);
  }, []);
  return (
    <div className="banner" data-tone="warn" role="status">
      <WifiOff size={16} />
      <p>
        <strong>Reconnecting.</strong> What you see may be out of date.
      </p>
    </div>
  );
}
