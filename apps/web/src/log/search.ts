function patternOf(text: string): RegExp {
  return new RegExp(`(${text.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
}

/** The indexes of the lines that hold the text, in any case. */
export function findLines(lines: string[], text: string): number[] {
  if (text === '') return [];
  const pattern = patternOf(text);
  return lines.flatMap((line, index) => (pattern.test(line) ? index : []));
}

/** The odd parts are the matches. */
export function splitAtMatches(line: string, text: string): string[] {
  return text === '' ? [line] : line.split(patternOf(text));
}
