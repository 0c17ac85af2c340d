const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d*)?|\.\d+)(ms|s|m|h)/g;

/** Reads a duration as Go writes it, such as `1h30m`, into milliseconds. */
export function parseDuration(text: string): number | undefined {
  if (text === '' || text.replace(PART, '') !== '') return undefined;
  const parts = Array.from(
    text.matchAll(PART),
    ([, count, unit]) => Number(count) * UNIT_MS[unit!]!,
  );
  return Math.round(parts.reduce((sum, part) => sum + part, 0));
}
