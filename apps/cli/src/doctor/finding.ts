export type Outcome = 'ok' | 'warning' | 'failure' | 'unchecked';

export type CheckName =
  | 'config'
  | 'git'
  | 'engines'
  | 'sandbox'
  | 'database'
  | 'redis'
  | 'artifacts'
  | 'key'
  | 'workers'
  | 'credentials'
  | 'token'
  | 'repositories'
  | 'access'
  | 'teams'
  | 'webhook'
  | 'deliveries'
  | 'protection';

export interface Verdict {
  outcome: Outcome;
  message: string;
  remedy: string | null;
}

export interface Topic {
  check: CheckName;
  /** A forge's host or a repository's id. Null for the server itself. */
  subject: string | null;
}

export type Finding = Topic & Verdict;

export const ok = (message: string): Verdict => ({ outcome: 'ok', message, remedy: null });

export function warning(message: string, remedy: string): Verdict {
  return { outcome: 'warning', message, remedy };
}

export function failure(message: string, remedy: string): Verdict {
  return { outcome: 'failure', message, remedy };
}

export function unchecked(reason: string, remedy: string | null = null): Verdict {
  return { outcome: 'unchecked', message: reason, remedy };
}

/** The faults, or if there are none, the good news. */
export function orElse(faults: Verdict[], good: string): Verdict[] {
  return faults.length > 0 ? faults : [ok(good)];
}

/** Planlock's errors give the cause in their first sentence, and the remedy in the rest. */
export function splitRemedy(text: string, fallback: string): [message: string, remedy: string] {
  const at = text.search(/(?<=\.)\s+(?=[A-Z])(?![^(]*\))/);
  return at < 0 ? [text, fallback] : [text.slice(0, at), text.slice(at).trim()];
}

export const listed = (items: Iterable<string>): string => [...new Set(items)].join(', ');

export const shownTime = (at: number): string =>
  `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export const DAY_MS = 24 * 60 * 60_000;
