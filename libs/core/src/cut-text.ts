/** The start of a text. It never ends inside a surrogate pair. */
export function head(text: string, length: number): string {
  return text.slice(0, Math.max(0, length)).replace(/[\uD800-\uDBFF]$/, '');
}
