/** Where the server has a state that is to be pushed. */
export type StateSource =
  | { kind: 'rescued'; runId: string }
  /** A plan run proposes this by itself, when it finds the project's new backend empty. */
  | { kind: 'managed'; version: number };

/** Operations on a state as a whole, which need neither providers nor the workflow's own stages. */
export type RecoveryOperation =
  | { kind: 'state-push'; source: StateSource }
  | { kind: 'state-unlock'; lockId: string }
  /** Most backends name a lock's holder only to someone who could take the lock. */
  | { kind: 'show-lock' };

/** What follows `recover` in a command. */
export type RecoveryRequest = { verb: 'push' | 'show-lock' } | { verb: 'unlock'; lockId: string };

/** No ID can be read as a flag. */
export const LOCK_ID = /^[A-Za-z\d][\w./:-]{0,199}$/;

/** Who holds a state's lock. Some backends tell only the ID. */
export interface LockHolder {
  id: string;
  who: string | null;
  operation: string | null;
  /** ISO 8601. */
  since: string | null;
  /** The apply of ours that left it. Only managed state can be `certain` of that. */
  leftBy?: { runId: string; certain: boolean };
}

/** An apply whose engine had no chance to free its lock. */
export interface CutOffRun {
  runId: string;
  startedAt: number;
  endedAt: number;
}

/** What the server gives to the preview of a recovery. */
export interface RecoveryInput {
  /** The text of the state to push. */
  state?: string;
  /** For a kept state: the backend's serial when its apply ended, if that could be read. */
  baseSerial?: number;
  /** For managed state the lock as it is, else as the last apply saw it. Null if it is free. */
  lock?: LockHolder | null;
  cutOff: CutOffRun[];
}

/** What an apply that did not succeed has found out. Each part is absent if it could not be read. */
export interface Findings {
  /** Null if the state was seen to be free. */
  stateLock?: LockHolder | null;
  /** The next plan replaces these. */
  tainted?: string[];
  /** Reported as created, but not in the state. */
  unrecorded?: string[];
  /** Beside a kept state: the serial that the backend was left with. */
  backendSerial?: number;
}

const CLOCK_SKEW_MS = 5000;

/** A lock does not name its run, so this goes by when it was taken. */
export function attributed(lock: LockHolder, { lock: earlier, cutOff }: RecoveryInput): LockHolder {
  if (earlier?.id === lock.id && earlier.leftBy) return { ...lock, leftBy: earlier.leftBy };
  const since = Date.parse(lock.since ?? '');
  const run = cutOff.find(
    ({ startedAt, endedAt }) => since >= startedAt - CLOCK_SKEW_MS && since <= endedAt,
  );
  return run ? { ...lock, leftBy: { runId: run.runId, certain: false } } : lock;
}

/** `quote` wraps what the backend has said. */
export function describeLock(lock: LockHolder, quote = (text: string) => text): string {
  const { id, who, operation, since, leftBy } = lock;
  const details = [
    who && `held by ${quote(who)}`,
    operation && `for ${quote(operation)}`,
    since && `since ${since.slice(0, 19).replace('T', ' ')} UTC`,
  ].filter(Boolean);
  const origin = leftBy
    ? `It was ${leftBy.certain ? '' : 'most likely '}left by Planlock's run ${quote(leftBy.runId)}, which was cut off.`
    : since
      ? 'No run that Planlock has lost fits that time, so its holder may still be at work.'
      : 'The engine does not tell who holds it, so its holder may still be at work.';
  return `The state's lock has the ID ${quote(id)}${details.length > 0 ? `, ${details.join(' ')}` : ''}. ${origin}`;
}
