const ITEMS_NAMED = 5;

export const MOVE_IT = 'Keep it with the `moved` block that the `rename` hazard gives.';

/** `a, b and c`; a long list is cut. */
export function listOf(items: readonly string[]): string {
  const rest = items.length - ITEMS_NAMED;
  const named = rest > 0 ? [...items.slice(0, ITEMS_NAMED), `${rest} more`] : items;
  return named.length < 2 ? named.join('') : `${named.slice(0, -1).join(', ')} and ${named.at(-1)}`;
}

/** A backtick in a key or value would end the span early. */
export function code(text: string): string {
  return `\`${text.replaceAll('`', "'")}\``;
}

export function sentences(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

/** "`acl` is set to `private`", without the value if it may not be shown. */
export function settingOf({ path, quoted }: { path: string; quoted: string | null }): string {
  const subject = path === '' ? 'A sensitive attribute' : code(path);
  return quoted === null ? `${subject} changes` : `${subject} is set to ${quoted}`;
}
