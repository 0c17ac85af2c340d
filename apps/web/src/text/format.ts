import type { ProjectRef } from '../api/types';

export function number(value: number): string {
  return value.toLocaleString('en');
}

export function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

/** Without the forge's host, which is the same on nearly every line. */
export function repoName(id: string): string {
  return id.slice(id.indexOf('/') + 1);
}

/** A drift fix is listed among pull requests, with a negative number. */
export function isFix(pull: { number: number }): boolean {
  return pull.number < 0;
}

export function pullName(pull: { number: number }): string {
  return isFix(pull) ? `Drift fix ${-pull.number}` : `#${pull.number}`;
}

export function projectName({ name, dir, workspace }: ProjectRef): string {
  const base = name ?? (dir === '.' ? 'root' : dir);
  return name !== null || workspace === 'default' ? base : `${base} (${workspace})`;
}

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

/** The largest unit, and with `precise` the one after it too. */
export function duration(milliseconds: number, precise = false): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const parts = UNITS.map(([unit, size], index) => ({
    unit,
    amount: Math.floor((seconds % (UNITS[index - 1]?.[1] ?? Infinity)) / size),
  }));
  const first = parts.findIndex(({ amount }) => amount > 0);
  if (first === -1) return '0 s';
  return parts
    .slice(first, first + (precise ? 2 : 1))
    .filter(({ amount }) => amount > 0)
    .map(({ unit, amount }) => `${amount} ${unit}`)
    .join(' ');
}

export function relativeTime(time: string, now: number): string {
  const ahead = Date.parse(time) - now;
  if (ahead >= 60_000) return `in ${duration(ahead, ahead < 86_400_000)}`;
  return ahead > -60_000 ? 'just now' : `${duration(-ahead)} ago`;
}

export function exactTime(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
}
