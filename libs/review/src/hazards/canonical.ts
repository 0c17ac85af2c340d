import { createHash } from 'node:crypto';
import { isTree, parseJson } from '#core/json';

/**
 * Equal for values that mean the same to a provider, and empty for one that is not set. Providers
 * store `""`, `false`, `0` or `[]` for null, and reorder sets and the members of JSON text.
 */
export function canonical(value: unknown): string {
  const opened = openJson(value);
  if (!isTree(opened)) return opened ? JSON.stringify(opened) : '';
  const isList = Array.isArray(opened);
  const members: string[] = [];
  for (const [key, member] of Object.entries(opened)) {
    const text = canonical(member);
    if (text !== '') members.push(isList ? text : `${JSON.stringify(key)}:${text}`);
  }
  return members.length === 0 ? '' : `(${members.toSorted().join()})`;
}

/** What JSON text stands for; any other value as it is. */
export function openJson(value: unknown): unknown {
  return typeof value === 'string' && /^\s*[[{]/.test(value) ? (parseJson(value) ?? value) : value;
}

/** V8 hashes a long string by its length alone, so a Map of such keys takes quadratic time. */
export function shortKey(text: string): string {
  return text.length < 1000 ? text : createHash('sha256').update(text).digest('base64');
}
