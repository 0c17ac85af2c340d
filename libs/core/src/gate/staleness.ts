/** What a plan was made from. It is true for as long as all of this stays the same. */
export interface PlanBasis {
  headSha: string;
  baseBranch: string;
  /** Changes whenever the pull is closed or retargeted. */
  interruptionId: string;
  inputsDigest: string;
  configDigest: string;
  /** Counts our writes to the project's state. */
  stateVersion: number;
  /** The same count for each project that it depends on, by name. */
  dependencyVersions: Record<string, number>;
}

export type Staleness =
  | { kind: 'stale-head'; plannedSha: string; headSha: string }
  | { kind: 'stale-target' | 'stale-base' | 'stale-config' | 'stale-state' }
  | { kind: 'stale-dependency'; project: string };

export function findStaleness(planned: PlanBasis, current: PlanBasis): Staleness[] {
  const found: Staleness[] = [];
  if (planned.headSha !== current.headSha) {
    found.push({ kind: 'stale-head', plannedSha: planned.headSha, headSha: current.headSha });
  }
  if (
    planned.baseBranch !== current.baseBranch ||
    planned.interruptionId !== current.interruptionId
  ) {
    found.push({ kind: 'stale-target' });
  }
  // After a push or a retarget, changed inputs say nothing about the base.
  if (found.length === 0 && planned.inputsDigest !== current.inputsDigest) {
    found.push({ kind: 'stale-base' });
  }
  if (planned.configDigest !== current.configDigest) found.push({ kind: 'stale-config' });
  if (planned.stateVersion !== current.stateVersion) found.push({ kind: 'stale-state' });
  for (const [project, version] of Object.entries(current.dependencyVersions)) {
    if (planned.dependencyVersions[project] !== version) {
      found.push({ kind: 'stale-dependency', project });
    }
  }
  return found;
}
