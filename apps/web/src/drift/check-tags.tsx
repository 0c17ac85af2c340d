import { Tag } from '../ui/tag';
import type { DriftCheck } from './types';
import { checkStatuses } from './words';

export function CheckTags({ check }: { check: DriftCheck | null }) {
  return (
    <span className="row">
      {checkStatuses(check).map((status) => (
        <Tag key={status.label} {...status} />
      ))}
    </span>
  );
}
