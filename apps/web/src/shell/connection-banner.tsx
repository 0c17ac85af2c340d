import { WifiOff } from 'lucide-react';
import { useSyncExternalStore } from 'react';
import { isRefusal } from '../api/api-error';
import { queryClient } from '../api/query-client';

const cache = queryClient.getQueryCache();

// Queries report while other components render, when React accepts no update.
const subscribe = (changed: () => void) => cache.subscribe(() => queueMicrotask(changed));

function showsOldData(): boolean {
  return cache
    .findAll({ type: 'active' })
    .some(
      ({ state }) => state.data !== undefined && state.error !== null && !isRefusal(state.error),
    );
}

export function ConnectionBanner() {
  if (!useSyncExternalStore(subscribe, showsOldData)) return null;
  return (
    <div className="banner" data-tone="warn" role="status">
      <WifiOff size={16} />
      <p>
        <strong>Reconnecting.</strong> What you see may be out of date.
      </p>
    </div>
  );
}
