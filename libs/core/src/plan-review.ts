/** Counted as the engines count: a replacement is one add and one destroy. */
export interface ChangeCounts {
  add: number;
  change: number;
  destroy: number;
  import: number;
  forget: number;
}

export type ChangeAction =
  'create' | 'update' | 'delete' | 'replace' | 'read' | 'move' | 'import' | 'forget' | 'unknown';

/** `text` is the value as HCL would show it. */
export type ShownValue =
  { kind: 'known'; text: string } | { kind: 'absent' | 'sensitive' | 'unknown' };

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
}

/** What people may see of a plan. Everything in it is redacted. */
export interface PlanReview {
  counts: ChangeCounts;
  resources: ResourceChange[];
  /** Root outputs that change, by name. */
  outputs: AttributeChange[];
  /** The plan stage's output, without colours. */
  text: string;
}
