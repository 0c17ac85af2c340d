/**
 * What a pull changes in a project's source that no plan JSON shows. Addresses are those of the
 * configuration: with module names, without keys.
 */
export interface SourceChanges {
  /** Resources that had `prevent_destroy = true` on the base, and now lack it or are gone. */
  unprotected: { address: string; stillDeclared: boolean }[];
  /** Provisioners and `external` data sources that the base does not have, or has differently. */
  newCode: { address: string; what: string }[];
  /** `before` is null for one that is new. */
  versions: { kind: 'provider' | 'module'; name: string; before: string | null; after: string }[];
  /** Files that the pull adds or changes. */
  committed: { path: string; kind: 'state' | 'plan' }[];
}

/** The data sources that run a program, and the attribute that names it. */
export const PROGRAM_SOURCES: ReadonlyMap<string, string> = new Map([
  ['external', 'program'],
  ['local_command', 'command'],
]);
