import type { FixEnding, FixKind } from '#api/drift-fixes';
import { DEFAULT_WORKSPACE, projectLabel, type ProjectRef } from '#core/project';
import type { Plan } from '../plans/plan.entity.js';
import type { DriftFix } from './drift-fix.entity.js';

/** The one project that a fix plans, and how. */
export interface FixOrder {
  project: ProjectRef;
  args: string[];
  reason: string;
}

const KINDS: Record<FixKind, { title: string; args: string[]; reason: string }> = {
  revert: { title: 'Revert', args: [], reason: 'its drift is to be reverted' },
  record: { title: 'Record', args: ['-refresh-only'], reason: 'its drift is to be recorded' },
};

type Wish = Pick<DriftFix, 'kind' | 'project'>;

export function orderOf({ kind, project }: Wish): FixOrder {
  return { project, args: [...KINDS[kind].args], reason: KINDS[kind].reason };
}

export function titleOf({ kind, project }: Wish): string {
  const isPlain = project.name === null && project.workspace === DEFAULT_WORKSPACE;
  const label = isPlain && project.dir !== '.' ? project.dir : projectLabel(project);
  return `${KINDS[kind].title} the drift in ${label}`;
}

export interface FixFacts {
  /** Newest first. */
  plans: Pick<Plan, 'status' | 'voidedBy' | 'preview' | 'apply' | 'operation'>[];
  /** An apply is queued or running. */
  applying: boolean;
  /** An apply of its own has an unknown outcome or rescued state. */
  unresolved: boolean;
  overdue: boolean;
}

/** Null while it goes on. After a failed plan or apply it does, so that it can be planned again. */
export function endingOf({ plans, applying, unresolved, overdue }: FixFacts): FixEnding | null {
  const [latest] = plans;
  if (applying) return null;
  if (latest?.voidedBy === 'unlocked') return 'withdrawn';
  // It keeps the lock, as a pull does.
  if (unresolved) return null;
  if (plans.some(({ apply, operation }) => apply?.outcome === 'applied' && !operation))
    return 'applied';
  // A preview has seen the state of whoever holds the lock.
  if (latest?.status === 'no-changes' && !latest.preview && !latest.operation) return 'unchanged';
  return overdue || latest?.voidedBy === 'restored' ? 'expired' : null;
}
