import { LOCK_MODES, type LockMode, type Overridable, type Requirement } from './overridable.js';
import type { Stages } from './settings.js';

/** What one commit's file sets for one project, of that which the server lets it set. */
export interface ProjectChoices extends Overridable {
  /** Without `stages`, the name is that of a server's workflow. */
  workflow?: { name: string; stages?: Stages };
}

/** What the repository's file says of a project in a pull. It is stored with each plan. */
export interface RepoOverrides {
  version: 1;
  /** From the commit that is planned. */
  head: ProjectChoices;
  /** From the base branch, for each project that stands at this directory and workspace there. */
  base: ProjectChoices[];
  automerge: boolean | null;
}

export function choosesAnything({ head, base }: Pick<RepoOverrides, 'head' | 'base'>): boolean {
  return [head, ...base].some((choices) => Object.keys(choices).length > 0);
}

/** Null if no file sets anything. */
export function overridesOf(found: Omit<RepoOverrides, 'version'>): RepoOverrides | null {
  return choosesAnything(found) || found.automerge !== null ? { version: 1, ...found } : null;
}

/** The base's say, then the pull's. A base without the project leaves it to the server. */
export function sidesOf(overrides: RepoOverrides | null): ProjectChoices[] {
  return overrides
    ? [...(overrides.base.length > 0 ? overrides.base : [{}]), overrides.head]
    : [{}];
}

/** What a write needs: the server's list, and each side's own where it has one. */
export interface WriteRequirements {
  server: Requirement[] | undefined;
  own: (Requirement[] | undefined)[];
}

/** For each side on its own, an import goes by `apply_requirements` unless it has a list of its own. */
export function writeRequirementsOf(
  server: Overridable,
  sides: Overridable[],
  isImport: boolean,
): WriteRequirements {
  const forImport = (from: Overridable) => (isImport ? from.importRequirements : undefined);
  return {
    server: forImport(server) ?? server.applyRequirements,
    own: sides.map(
      (side) => forImport(side) ?? (forImport(server) ? undefined : side.applyRequirements),
    ),
  };
}

export function strictestLockMode(sides: Overridable[], server: Overridable): LockMode {
  const modes = sides.map((side): LockMode => {
    if (side.repoLocking === false) return 'disabled';
    if (side.lockMode) return side.lockMode;
    return (side.repoLocking ?? server.repoLocking) === false
      ? 'disabled'
      : (server.lockMode ?? 'on_plan');
  });
  return LOCK_MODES.find((mode) => modes.includes(mode)) ?? 'on_plan';
}
