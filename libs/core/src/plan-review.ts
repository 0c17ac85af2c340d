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

export interface ResourceChange {
  address: string;
  action: ChangeAction;
}

/** What people may see of a plan. Everything in it is redacted. */
export interface PlanReview {
  counts: ChangeCounts;
  resources: ResourceChange[];
  /** The plan stage's output, without colours. */
  text: string;
}
