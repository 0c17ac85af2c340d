import type { Problems } from './problems.js';

/** A flag or key, from Atlantis or of our own design, that has no effect here. */
export interface Unimplemented {
  /** Values that ask for what Planlock does anyway. */
  harmless?: readonly string[];
  /** Why it has no meaning here. With this, any value is accepted. */
  meaningless?: string;
  /** What to do instead. */
  remedy?: string;
}

export type UnimplementedTable = ReadonlyMap<string, Unimplemented>;

/** Builds a table from groups of space-separated names. */
export function unimplementedTable(groups: [string, Unimplemented][]): UnimplementedTable {
  return new Map(
    groups.flatMap(([names, entry]) =>
      names
        .trim()
        .split(/\s+/)
        .map((name) => [name, entry] as const),
    ),
  );
}

export function isTolerated(entry: Unimplemented, value: string): boolean {
  return entry.meaningless !== undefined || (entry.harmless ?? []).includes(value.toLowerCase());
}

/** Warns or refuses. The value is never shown, since it may be a secret. */
export function reportUnimplemented(
  problems: Problems,
  found: { where: string; name: string; value: string },
  entry: Unimplemented,
): void {
  const { where, name, value } = found;
  if (isTolerated(entry, value)) {
    const reason = entry.meaningless ?? 'this value is what Planlock does anyway';
    problems.warn(where, `${name} has no effect: ${reason}.`);
  } else {
    const scope = entry.harmless ? ' with this value' : '';
    problems.add(where, `${name} is not supported yet${scope}. ${entry.remedy ?? 'Remove it.'}`);
  }
}
