import { Snowflake } from 'lucide-react';
import { Time } from '../ui/time';
import { useFreeze } from './use-freeze';

export function FreezeBanner() {
  const frozen = useFreeze();
  if (!frozen) return null;
  return (
    <div className="banner" data-tone="info" role="status">
      <Snowflake size={16} />
      <p>
        <strong>Applies are frozen:</strong> {frozen.reason}{' '}
        <span className="muted">
          ({frozen.by}, <Time at={frozen.since} />)
        </span>
      </p>
    </div>
  );
}
