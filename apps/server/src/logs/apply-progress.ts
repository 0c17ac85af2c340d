import type { ChangeAction, ResourceChange } from '#core/plan-review';
import type { ApplySummary } from '#core/states';
import { parseProgressLine } from '#review/progress-line';

export type PlannedResource = Pick<ResourceChange, 'address' | 'action'>;

const ORDER = ['failed', 'running', 'waiting', 'done'] as const;

export type ResourceProgress = PlannedResource & { status: (typeof ORDER)[number] };

type Operation = ApplySummary['completed'][number]['action'] | 'read';

/** The engines report nothing for the last three, so they are done when the whole apply is. */
const OPERATIONS_OF: Record<ChangeAction, Operation[]> = {
  create: ['created'],
  update: ['updated'],
  delete: ['destroyed'],
  replace: ['destroyed', 'created'],
  import: ['imported'],
  read: ['read'],
  move: [],
  forget: [],
  unknown: [],
};

const OPERATION_OF_VERB: Record<string, Operation> = {
  Creating: 'created',
  Creation: 'created',
  Modifying: 'updated',
  Modifications: 'updated',
  Destroying: 'destroyed',
  Destruction: 'destroyed',
  Importing: 'imported',
  Import: 'imported',
  Reading: 'read',
  Read: 'read',
};

/** `ending` is null while the apply has not ended. What it began and never finished has failed. */
export function progressOf(
  resources: readonly PlannedResource[],
  log: readonly string[],
  ending: Pick<ApplySummary, 'outcome' | 'completed'> | null,
): ResourceProgress[] {
  const isFinished = new Map<string, boolean>();
  for (const line of log) {
    const progress = parseProgressLine(line);
    const operation = progress && OPERATION_OF_VERB[progress.verb];
    if (operation) isFinished.set(`${operation} ${progress.address}`, progress.isEnd);
  }
  for (const { action, address } of ending?.completed ?? []) {
    isFinished.set(`${action} ${address}`, true);
  }

  const statusOf = ({ address, action }: PlannedResource): ResourceProgress['status'] => {
    if (ending?.outcome === 'applied') return 'done';
    const steps = OPERATIONS_OF[action].map((one) => isFinished.get(`${one} ${address}`));
    if (steps.every((step) => step === undefined)) return 'waiting';
    if (steps.every(Boolean)) return 'done';
    return ending ? 'failed' : 'running';
  };
  return resources
    .map((resource) => ({ ...resource, status: statusOf(resource) }))
    .toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
}
