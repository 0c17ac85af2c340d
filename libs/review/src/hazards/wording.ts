const ITEMS_NAMED = 5;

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
