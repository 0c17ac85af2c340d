import { LOCK_ID, type LockHolder } from '#core/recovery';

/** No command only reads a lock. This one takes it if it is free, frees it, and writes nothing. */
export const LOCK_PROBE_ARGS = [
  'state',
  'rm',
  '-no-color',
  '-dry-run',
  '-lock=true',
  '-lock-timeout=0s',
  'planlock_probe.none',
];

/** Some backends free the lock whatever the ID, so the caller has to compare it first. */
export function forceUnlockArgs(lockId: string): string[] {
  return ['force-unlock', '-no-color', '-force', lockId];
}

const LOCK_ERROR = /^Error: Error acquiring the state lock$/m;
/** With these, the lock that the engine describes is the one that it failed to take. */
const DESCRIBES_ITSELF = /Workspace is already locked|Cannot lock workspace|already locked, failed/;
const MAX_FIELD_LENGTH = 200;

export function failedToLock(output: string): boolean {
  return LOCK_ERROR.test(output);
}

/** Null if the state is free, and undefined if the probe could not tell. */
export function readProbe(exitCode: number | null, output: string): LockHolder | null | undefined {
  if (failedToLock(output)) return findLockHolder(output);
  if (/Error releasing the state lock/.test(output)) return undefined;
  return exitCode === 0 || /No state file was found/.test(output) ? null : undefined;
}

export function findLockHolder(output: string): LockHolder | undefined {
  const at = output.search(LOCK_ERROR);
  const error = output.slice(at);
  if (at < 0 || DESCRIBES_ITSELF.test(error.replace(/\s+/g, ' '))) return undefined;
  const [, info = ''] = error.split(/^Lock Info:$/m);
  const field = (name: string) =>
    new RegExp(String.raw`^ +${name}: +(\S.*)$`, 'm').exec(info)?.[1]?.trim();
  const id = /already\s+locked:\s+ID=(\S+)/.exec(error)?.[1] ?? field('ID');
  if (id === undefined || !LOCK_ID.test(id)) return undefined;
  // Terraform's `http` backend has the holder's ID in its message, and its own details below.
  if (id !== field('ID')) return { id, who: null, operation: null, since: null };
  const [, day, time] = /^(\S+) ([\d:.]+) \+0000/.exec(field('Created') ?? '') ?? [];
  const since = new Date(`${day}T${time}Z`);
  return {
    id,
    who: field('Who')?.slice(0, MAX_FIELD_LENGTH) ?? null,
    operation: field('Operation')?.slice(0, MAX_FIELD_LENGTH) ?? null,
    since: Number.isNaN(since.getTime()) ? null : since.toISOString(),
  };
}
