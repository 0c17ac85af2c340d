import type { DriftCause } from '#core/drift';
import { actionOf } from '../changes.js';
import { doesOnly } from '../hazards/actions.js';
import type { ResourceChangeJson } from '../plan-json.js';
import type { Mirrors } from './mirrors.js';
import { compareThreeWays, type ThreeWay } from './three-ways.js';

/** What one cause did to a resource. */
export interface Share {
  cause: DriftCause;
  gone?: true;
  /** Nothing known of its own changes, so the cause may lie in what it depends on. */
  mayFollow?: true;
  places: ThreeWay[];
}

/** Empty if the refresh found only noise, and the plan leaves the resource alone. */
export function sharesOf(
  drift: ResourceChangeJson | undefined,
  planned: ResourceChangeJson | undefined,
  mirrors: Mirrors,
): Share[] {
  const action = planned ? actionOf(planned) : null;
  if (drift && doesOnly(drift, 'delete'))
    return [{ cause: action === null ? 'unrecorded' : 'outside', gone: true, places: [] }];
  if (action === 'create') return [{ cause: 'unapplied', places: [] }];

  const writes = action === 'update' || action === 'replace';
  // Old providers fill in values even where they plan nothing.
  const all = compareThreeWays(drift, planned).map((place): ThreeWay =>
    writes ? place : { ...place, planned: place.actual, changes: 'no' },
  );
  const pending = all.filter(({ changes }) => changes === 'yes');
  const left = all.filter(({ moved, changes }) => moved && changes !== 'yes');
  const found: Share[] = [
    { cause: 'outside', places: pending.filter(({ moved }) => moved) },
    { cause: 'unapplied', places: pending.filter(({ moved }) => !moved) },
    {
      cause: 'unrecorded',
      places: left.filter((place) => !drift || !mirrors.explain(drift, place)),
    },
  ];
  const shares = found.filter(({ places }) => places.length > 0);
  if (action === null || pending.length > 0) return shares;
  if (!writes) return [{ cause: 'unapplied', places: [] }, ...shares];
  // A new object has every computed attribute anew, which says nothing.
  const forcing = planned?.change.replace_paths?.map(([name]) => name) ?? [];
  const places = all.filter(
    ({ changes, path }) =>
      changes === 'maybe' && (action === 'update' || forcing.includes(path[0])),
  );
  const isTainted = planned?.action_reason === 'replace_because_tainted';
  return [{ cause: 'unapplied', ...(!isTainted && { mayFollow: true }), places }, ...shares];
}
