const OPENS_LIST =
  /^[ -]*(?=(?:when_modified|extra_args|depends_on|ignore_paths|[a-z]+_requirements|allowed_[a-z_]+): +\[)/;
const QUOTED_OR_COMMENT = /"(?:[^"\\]|\\.)*"?|'[^']*'?|(?:^|\s)#.*/g;
const MAX_INDENT = 64;

function bracketsOpenedBy(line: string): number {
  const bare = line.replaceAll(QUOTED_OR_COMMENT, '');
  return bare.split('[').length - bare.split(']').length;
}

/**
 * Mends, without moving a line, what Atlantis's parser lets through and the standard does not:
 * the items of a `[...]` list that are indented no further than its key, and a closing `---`.
 */
export function tightenYaml(source: string): string {
  const lines = source.split('\n');
  const last = lines.findLastIndex((line) => !/^\s*(?:#|$)/.test(line));
  if (lines[last]?.trimEnd() === '---') lines[last] = '';
  let [keyColumn, depth] = [0, 0];
  return lines
    .map((line) => {
      if (depth <= 0) {
        keyColumn = OPENS_LIST.exec(line)?.[0].length ?? MAX_INDENT;
        depth = keyColumn < MAX_INDENT ? bracketsOpenedBy(line) : 0;
        return line;
      }
      depth += bracketsOpenedBy(line);
      const column = line.search(/[^ ]/);
      return column < 0 || column > keyColumn ? line : ' '.repeat(keyColumn + 1 - column) + line;
    })
    .join('\n');
}
