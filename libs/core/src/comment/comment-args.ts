/** `$COMMENT_ARGS` as Atlantis writes it: commas between the words, a backslash before each character. */
export function commentArgsVariable(words: readonly string[]): string {
  return words.map((word) => word.replace(/./gsu, '\\$&')).join(',');
}
