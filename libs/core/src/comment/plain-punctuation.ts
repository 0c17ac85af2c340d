/** Zero-width spaces and soft hyphens, which come along when a command is copied from a page. */
export const INVISIBLE = /[\u00ad\u200b\u2060]/g;

const PIECES = new RegExp(
  [
    // What is escaped, or within straight quotes, was typed on purpose. So was an apostrophe.
    String.raw`(?<kept>\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<=\p{L})’(?=\p{L}))`,
    '(?<single>[‘’‚])',
    '(?<double>[“”„])',
    String.raw`(?<=^|\s)(?<long>[\u2013\u2014])(?![dwph](?:[\s=]|$))`,
    String.raw`(?<=^|\s)[\u2010-\u2014\u2212]`,
  ].join('|'),
  'gisu',
);

/** Undoes what a phone makes of quotes and of `--`. */
export function plainPunctuation(line: string): string {
  return line.replace(
    PIECES,
    (_piece, kept?: string, single?: string, double?: string, long?: string) => {
      if (kept !== undefined) return kept;
      if (single !== undefined) return "'";
      if (double !== undefined) return '"';
      return long === undefined ? '-' : '--';
    },
  );
}
