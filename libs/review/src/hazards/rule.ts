import type { Finding } from '#core/hazard';
import type { SourceChanges } from '#core/source-changes';
import type { ResourceChangeJson } from '../plan-json.js';
import type { Configuration } from './configuration.js';
import type { Renames } from './renames.js';

export interface Facts {
  /** The managed resources that the plan does something to. */
  changes: ResourceChangeJson[];
  /** What was changed outside Terraform. */
  drift: ResourceChangeJson[];
  /** The addresses of the provider actions that the apply invokes. */
  invoked: string[];
  configuration: Configuration;
  renames: Renames;
  /** Null if there is no base to compare with. */
  source: SourceChanges | null;
}

/** Not redacted, but free of values under a sensitivity mask. */
export type Found = Pick<Finding, 'address' | 'message' | 'fix'> &
  Partial<Pick<Finding, 'attribute' | 'snippet'>>;

export type Rule = (facts: Facts) => Found[];
