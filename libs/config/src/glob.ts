import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { UNPRINTABLE } from '#core/project-names';

// Glob libraries compile to JavaScript regular expressions, whose backtracking a pattern from a
// pull could make exponential. This matcher takes at most pattern length times path length steps.

const MAX_LENGTH = 512;
const MAX_ALTERNATIVES = 64;
const BUDGET_STEPS = 30_000_000;

const STAR = Symbol('any number of items');
type Token<Item> = typeof STAR | ((item: Item, budget?: MatchBudget) => boolean);

/** Bounds the total work of many matches, where one person chooses both patterns and paths. */
export class MatchBudget {
  constructor(private steps = BUDGET_STEPS) {}

  spend(steps: number): void {
    this.steps -= steps;
    if (this.steps < 0) {
      throw new UserError(
        'The `dir`, `when_modified` and `ignore_paths` patterns take too long to match. Use fewer, and start each with a directory.',
      );
    }
  }
}

/** Only the latest star ever needs to take more items, so there is one point to return to. */
function matchTokens<Item>(
  tokens: readonly Token<Item>[],
  items: readonly Item[],
  budget?: MatchBudget,
): boolean {
  let [at, itemAt, starAt, starItemAt] = [0, 0, -1, 0];
  while (itemAt < items.length) {
    budget?.spend(1);
    const token = tokens[at];
    if (token === STAR) {
      starAt = at++;
      starItemAt = itemAt;
    } else if (token?.(items[itemAt]!, budget)) {
      at++;
      itemAt++;
    } else if (starAt >= 0) {
      at = starAt + 1;
      itemAt = ++starItemAt;
    } else {
      return false;
    }
  }
  budget?.spend(tokens.length - at);
  return tokens.slice(at).every((token) => token === STAR);
}

function characterClass(body: string): Token<string> {
  const negated = /^[!^]/.test(body);
  const ranges = Array.from(
    body.slice(negated ? 1 : 0).matchAll(/\\?(.)(?:-\\?(.))?/gu),
    ([, from = '', to = from]) => ({ from, to }),
  );
  return (character, budget) => {
    budget?.spend(ranges.length);
    return ranges.some(({ from, to }) => from <= character && character <= to) !== negated;
  };
}

function characterTokens(segment: string): Token<string>[] {
  const parts = segment.matchAll(/\[((?:\\.|[^\]\\])+)\]|\\(.)|./gu);
  return Array.from(parts, ([part, classBody, escaped]) => {
    if (part === '[' || part === '\\') {
      throw new UserError(`has an unfinished \`${part}\` in ${inlineCode(segment)}`);
    }
    if (classBody !== undefined) return characterClass(classBody);
    if (part === '*') return STAR;
    if (part === '?') return () => true;
    return (character: string) => character === (escaped ?? part);
  });
}

export function hasWildcards(text: string): boolean {
  return /[*?[\\]/.test(text);
}

function segmentToken(segment: string): Token<string> {
  if (segment === '**') return STAR;
  if (!hasWildcards(segment)) return (name) => name === segment;
  const tokens = characterTokens(segment);
  return (name, budget) => {
    budget?.spend(name.length);
    return matchTokens(tokens, Array.from(name), budget);
  };
}

function expandBraces(pattern: string): string[] {
  const expanded: string[] = [];
  const pending = [pattern];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = /(?<!\\)\{([^{}]*)\}/.exec(next);
    if (group === null) {
      expanded.push(next);
      continue;
    }
    const [before, after] = [next.slice(0, group.index), next.slice(group.index + group[0].length)];
    pending.push(...group[1]!.split(',').map((choice) => before + choice + after));
    if (pending.length + expanded.length > MAX_ALTERNATIVES) {
      throw new UserError(`has more than ${MAX_ALTERNATIVES} alternatives in braces`);
    }
  }
  if (expanded.some((text) => /(?<!\\)\{/.test(text))) {
    throw new UserError('has an unfinished `{`');
  }
  return expanded;
}

const segmentsOf = (path: string) => path.split('/').filter((name) => name !== '' && name !== '.');

/** `*`, `?` and `[a-z]` stay within a path segment; `**` spans zero or more. Dots are not special. */
export class Glob {
  private readonly alternatives: Token<string>[][];

  /** Throws a `UserError` whose message continues a sentence about the pattern. */
  constructor(
    readonly source: string,
    options: { braces: boolean } = { braces: true },
  ) {
    if (source.length > MAX_LENGTH) throw new UserError(`is longer than ${MAX_LENGTH} characters`);
    if (UNPRINTABLE.test(source)) throw new UserError('must not contain control characters');
    const patterns = options.braces ? expandBraces(source) : [source];
    this.alternatives = patterns.map((pattern) => segmentsOf(pattern).map(segmentToken));
  }

  matches(path: string, budget?: MatchBudget): boolean {
    budget?.spend(path.length);
    const segments = segmentsOf(path);
    return this.alternatives.some((tokens) => matchTokens(tokens, segments, budget));
  }
}

/** Here only `*` is special, and it crosses slashes. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const tokens = Array.from(pattern, (expected) =>
    expected === '*' ? STAR : (character: string) => character === expected,
  );
  return matchTokens(tokens, Array.from(text));
}
