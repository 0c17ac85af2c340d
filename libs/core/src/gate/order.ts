import { isDestroyPlan } from '../comment/plan-args.js';

/** The pull deletes the project's directory, so its plan is a destroy plan made from the base. */
export interface Removal {
  /** A new directory that looks like the deleted one. */
  resembles: string | null;
  /** Another directory of the pull uses the same state, so there is nothing to destroy. */
  movedTo: string | null;
}

export type OrderBlocker =
  | { kind: 'mock-outputs'; dirs: string[] }
  | { kind: 'directory-deleted'; resembles: string | null; managedState: boolean }
  | { kind: 'dependant-pending'; project: string }
  | { kind: 'earlier-group'; project: string; failed: boolean };

export interface GroundedPlan {
  args?: string[];
  managedState?: boolean;
  /** The dependencies for which Terragrunt had only mock outputs. */
  mocked?: string[] | null;
  removal?: Removal | null;
}

/** Plans that are made to be read, and that no approval makes fit to apply. */
export function findGroundBlockers(plan: GroundedPlan): OrderBlocker[] {
  const { mocked, removal, args = [], managedState = false } = plan;
  const blockers: OrderBlocker[] = mocked?.length ? [{ kind: 'mock-outputs', dirs: mocked }] : [];
  if (removal && !isDestroyPlan(args))
    blockers.push({ kind: 'directory-deleted', resembles: removal.resembles, managedState });
  return blockers;
}

export function destroys({ removal, args = [] }: GroundedPlan): boolean {
  return Boolean(removal) || isDestroyPlan(args);
}

/** A project of a pull, as far as order goes. */
export interface Placed {
  key: string;
  name: string;
  group: number;
  destroys: boolean;
  /** The keys of all that it depends on, however indirectly. */
  upstream: ReadonlySet<string>;
  /** The same on the base branch. */
  formerUpstream: ReadonlySet<string>;
}

/** What is built waits for its dependencies; what is destroyed, for those that use it. */
export function waitsFor(project: Placed, other: Placed): boolean {
  if (other.key === project.key) return false;
  if (!project.destroys) return !other.destroys && project.upstream.has(other.key);
  return other.upstream.has(project.key) || other.formerUpstream.has(project.key);
}

/** By group and then as given, except that nothing comes before what it waits for. */
export function inApplyOrder<Item extends { placed: Placed }>(items: Item[]): Item[] {
  const byGroup = items.toSorted((a, b) => a.placed.group - b.placed.group);
  const ordered = new Set<Item>();
  const seen = new Set<Item>();
  const visit = (item: Item) => {
    if (seen.has(item)) return;
    seen.add(item);
    if (item.placed.destroys || item.placed.upstream.size > 0) {
      for (const other of byGroup) if (waitsFor(item.placed, other.placed)) visit(other);
    }
    ordered.add(item);
  };
  for (const item of byGroup) visit(item);
  return [...ordered];
}

/** `left` are the projects of the same command that it has not applied. */
export function findGroupBlockers(
  project: Placed,
  left: { placed: Placed; waiting: boolean }[],
  abortOnFailure: boolean,
): OrderBlocker[] {
  return left
    .filter(({ placed }) => placed.group < project.group && !waitsFor(placed, project))
    .filter(({ waiting }) => waiting || abortOnFailure)
    .map(({ placed, waiting }) => ({
      kind: 'earlier-group',
      project: placed.name,
      failed: !waiting,
    }));
}
