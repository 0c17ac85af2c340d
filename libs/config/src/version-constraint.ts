import semver from 'semver';

const MAX_LENGTH = 4096;
const TERM = /^(=|!=|>=|<=|>|<|~>)?\s*v?(\d{1,9}(?:\.\d{1,9}){0,2})(-[\da-z.-]{1,40})?$/i;

interface Term {
  operator: string;
  version: string;
  /** How many of major, minor and patch were written. */
  precision: number;
}

function parseTerm(text: string): Term | null {
  const [, operator = '=', numbers, suffix = ''] = TERM.exec(text.trim()) ?? [];
  if (numbers === undefined) return null;
  const parts = numbers.split('.').map(Number);
  const version = semver.valid(`${[...parts, 0, 0].slice(0, 3).join('.')}${suffix}`);
  return version === null ? null : { operator, version, precision: parts.length };
}

function parseTerms(constraint: string): Term[] | null {
  if (constraint.length > MAX_LENGTH) return null;
  const terms = constraint.trim() === '' ? [] : constraint.split(',').map(parseTerm);
  return terms.every((term) => term !== null) ? terms : null;
}

function meets(version: string, term: Term): boolean {
  const order = semver.compare(version, term.version);
  if (term.operator === '!=') return order !== 0;
  if (term.operator === '~>') {
    // Only the last number written may grow.
    const fixed = (text: string) => text.split('.', Math.max(term.precision - 1, 1)).join('.');
    return order >= 0 && fixed(version) === fixed(term.version);
  }
  return term.operator.includes(order === 0 ? '=' : order < 0 ? '<' : '>');
}

/** In the engines' syntax, such as `~> 1.5, != 1.5.3`. The empty one allows every version. */
export function isConstraint(text: string): boolean {
  return parseTerms(text) !== null;
}

export function joinConstraints(constraints: string[]): string {
  return [...new Set(constraints.map((one) => one.trim()).filter(Boolean))].join(', ');
}

export function isVersion(text: string): boolean {
  return semver.valid(text) === text;
}

/** `v1.10` gives `1.10.0`. Null unless the constraint names one version and allows it. */
export function exactVersion(constraint: string): string | null {
  const named = parseTerms(constraint)?.find(({ operator }) => operator === '=')?.version;
  return named !== undefined && satisfies(named, constraint) ? named : null;
}

export function satisfies(version: string, constraint: string): boolean {
  if (semver.valid(version) === null) return false;
  return parseTerms(constraint)?.every((term) => meets(version, term)) ?? false;
}

/** A pre-release counts only where the constraint names it. */
export function newestSatisfying(versions: readonly string[], constraint: string): string | null {
  const named = exactVersion(constraint);
  const allowed = versions.filter(
    (one) => isVersion(one) && (one === named || semver.prerelease(one) === null),
  );
  return semver.rsort(allowed).find((one) => satisfies(one, constraint)) ?? null;
}
