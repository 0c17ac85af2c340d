import type { ChangeAction, ShownValue } from './change.js';
import type { DriftFinding } from './drift.js';
import type { Finding } from './hazard.js';

export type { ChangeAction, ShownValue };

/** Counted as the engines count: a replacement is one add and one destroy. */
export interface ChangeCounts {
  add: number;
  change: number;
  destroy: number;
  import: number;
  forget: number;
}

export interface AttributeChange {
  /** Such as `tags.Name` or `ingress[0].from_port`. */
  path: string;
  before: ShownValue;
  after: ShownValue;
  forcesReplacement: boolean;
}

export interface ResourceChange {
  address: string;
  /** Empty for the root module. */
  module: string;
  action: ChangeAction;
  /** The engine's reason in words, or the address before a move. */
  note: string | null;
  attributes: AttributeChange[];
  /** How many more changed than are listed. */
  attributesOmitted: number;
  /** An update of nothing but `tags_all`, as a change of `default_tags` makes to everything. */
  onlyDefaultTags?: true;
}

/** Between blocks of the configuration, so its size does not grow with `count` or `for_each`. */
export interface ChangeGraph {
  /** `address` has no keys; `instances` counts those that change. */
  nodes: { address: string; actions: ChangeAction[]; instances: number }[];
  /** `from` depends on `to`, perhaps through variables, outputs or resources that do not change. */
  edges: { from: string; to: string }[];
}

/** A value known only after apply, on which the changes of other resources rest. */
export interface AwaitedValue {
  address: string;
  attribute: string;
  usedBy: { address: string; attribute: string; forcesReplacement: boolean }[];
}

/** A backend setting or a variable through which a credential was saved in the plan. */
export interface FrozenSecret {
  via: 'backend' | 'variable';
  name: string;
}

/** What people may see of a plan. Everything in it is redacted. */
export interface PlanReview {
  counts: ChangeCounts;
  resources: ResourceChange[];
  /** Root outputs that change, by name. */
  outputs: AttributeChange[];
  /** The plan stage's output, without colours. */
  text: string;
  // A review stored by an earlier release lacks these.
  findings?: Finding[];
  graph?: ChangeGraph;
  awaited?: AwaitedValue[];
  /** Only a drift check has these. */
  drift?: DriftFinding[];
  /** Absent if there are none. */
  frozenSecrets?: FrozenSecret[];
}
