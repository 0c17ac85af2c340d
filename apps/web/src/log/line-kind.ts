const KINDS = [
  ['error', /^[│\s]*Error:/],
  ['warning', /^[│\s]*Warning:/],
  [
    'remove',
    /^\s*(-|-\/\+|\+\/-) |^\s*# .* (will be destroyed|must be replaced)|: (Destroying|Still destroying)\.\.\./,
  ],
  ['add', /^\s*\+ /],
  ['change', /^\s*~ /],
  [
    'success',
    /^(Apply|Destroy) complete!|^No changes\.|: \w+ complete after |successfully initialized!/,
  ],
  [
    'heading',
    /^\s*# \S+.* (will|has|must) |^Plan: |^--- Step |^(Changes to )?Outputs:|^Initializing /,
  ],
  ['quiet', /^\s*# \(|^\(.*\)$|: (Still \w+|Refreshing state)\.\.\./],
] as const;

export type LineKind = (typeof KINDS)[number][0] | 'plain';

/** Logs are stored without colours, so they are told from the engines' wording. */
export function lineKind(line: string): LineKind {
  // `init` lists providers and modules with a dash.
  if (/^- (Finding|Installing|Installed|Using|Reusing|\S+ (in|is built in)) /.test(line))
    return 'plain';
  const start = line.slice(0, 500);
  return KINDS.find(([, pattern]) => pattern.test(start))?.[0] ?? 'plain';
}
