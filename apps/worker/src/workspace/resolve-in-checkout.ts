import { readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin } from '#sandbox/paths';

const MAX_LINKS = 40;

export interface Checkout {
  onHost: string;
  /** What absolute paths and links are measured against. */
  asRunSeesIt: string;
}

/**
 * Follows `path` as a run would, looking at nothing outside the checkout. Returns the real path
 * from the checkout's root, which need not exist, or null if the way there leaves the checkout.
 */
export async function resolveInCheckout(checkout: Checkout, path: string): Promise<string | null> {
  let resolved: string[] = [];
  const pending: string[] = [];
  const enter = (next: string): boolean => {
    const absolute = next.startsWith('/');
    if (absolute && !isWithin(checkout.asRunSeesIt, next)) return false;
    if (absolute) resolved = [];
    pending.unshift(...next.slice(absolute ? checkout.asRunSeesIt.length : 0).split('/'));
    return true;
  };

  if (!enter(path)) return null;
  let links = 0;
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (resolved.pop() === undefined) return null;
      continue;
    }
    const target = await readlink(join(checkout.onHost, ...resolved, name)).catch(() => null);
    if (target === null) resolved.push(name);
    else if (++links > MAX_LINKS || !enter(target)) return null;
  }
  return resolved.join('/') || '.';
}
