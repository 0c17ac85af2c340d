import type { Finding } from '#core/hazard';
import type { SourceChanges } from '#core/source-changes';
import type { PlanJson, ResourceChangeJson } from '../plan-json.js';

export interface Facts {
  /** Null for a workflow that saved none. */
  plan: PlanJson | null;
  /** The managed resources that the plan does something to. */
  changes: ResourceChangeJson[];
  /** Null if there is no base to compare with. */
  source: SourceChanges | null;
}

/** Not redacted, but free of values under a sensitivity mask. */
export type Found = Pick<Finding, 'address' | 'message' | 'fix'> &
  Partial<Pick<Finding, 'attribute' | 'snippet'>>;

export type Rule = (facts: Facts) => Found[];

export function does({ change }: ResourceChangeJson, action: string): boolean {
  return change.actions.includes(action);
}

export function doesOnly({ change }: ResourceChangeJson, action: string): boolean {
  return change.actions.length === 1 && change.actions[0] === action;
}
