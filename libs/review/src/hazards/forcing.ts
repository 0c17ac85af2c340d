import type { ResourceChangeJson } from '../plan-json.js';
import { Place } from './place.js';

/** The attributes that force a replacement. */
export function forcingPathsOf(resource: ResourceChangeJson): string[] {
  const paths = (resource.change.replace_paths ?? []).map((steps) => {
    let place = Place.after(resource);
    for (const step of steps) {
      // A step into a set is the member itself: a value.
      if (typeof step !== 'string' && typeof step !== 'number') break;
      if (typeof step === 'string' && Array.isArray(place.value)) break;
      place = place.at(step);
    }
    return place.path;
  });
  return [...new Set(paths)].filter(Boolean);
}
