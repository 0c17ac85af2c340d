import type { Run } from './run.entity.js';

/** Runs that have plan credentials but leave no plan. Their kind stands in place of a `planId`. */
export const SIDE_RUN_KINDS = ['hooks', 'verify', 'drift'] as const;

export type SideRunKind = (typeof SIDE_RUN_KINDS)[number];

/** The `number` of a run that belongs to a repository alone. Nothing is reported for it. */
export const NO_PULL = 0;

/** Ask this before reading a run's `planId`. */
export function sideKindOf({ planId }: Pick<Run, 'planId'>): SideRunKind | null {
  return SIDE_RUN_KINDS.find((kind) => kind === planId) ?? null;
}
