import type { Knowledge } from './clouds/knowledge.js';
import type { Place } from './place.js';

/** Null if the type has no unique name, or this one's is not set or not known yet. */
export function nameOf({ name }: Knowledge, side: Place): string | null {
  const parts = name.map((path) => side.all(path)[0]?.value);
  return parts.length > 0 && parts.every(Boolean) ? JSON.stringify(parts) : null;
}

/** An unknown region or project is the provider's default, and so taken to stay. */
export function keepsName(knowledge: Knowledge, before: Place, after: Place): boolean {
  const name = nameOf(knowledge, before);
  const staysIn = (path: string) => {
    const [was, is] = [before, after].map((side) => side.all(path)[0]?.value);
    return !was || !is || was === is;
  };
  return name !== null && name === nameOf(knowledge, after) && knowledge.scope.every(staysIn);
}
