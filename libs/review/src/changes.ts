import type { ChangeAction, ChangeCounts } from '#core/plan-review';
import type { ChangeJson, PlanJson, ResourceChangeJson } from './plan-json.js';

const ACTIONS: Record<string, ChangeAction> = {
  create: 'create',
  update: 'update',
  delete: 'delete',
  read: 'read',
  forget: 'forget',
  'delete,create': 'replace',
  'create,delete': 'replace',
  'create,forget': 'replace',
  'forget,create': 'replace',
};

/** Null if the plan leaves the resource alone. */
export function actionOf(resource: ResourceChangeJson): ChangeAction | null {
  if (resource.mode === 'ephemeral') return null;
  const { change, address, previous_address: previous = address } = resource;
  if (!isNoOp(change)) return ACTIONS[change.actions.join()] ?? 'unknown';
  if (change.importing) return 'import';
  return previous === address ? null : 'move';
}

export function changedResources(plan: PlanJson): ResourceChangeJson[] {
  return plan.resource_changes.filter((resource) => actionOf(resource) !== null);
}

export function changedOutputs(plan: PlanJson): [string, ChangeJson][] {
  return Object.entries(plan.output_changes).filter(([, change]) => !isNoOp(change));
}

/** For a plan that a custom step made, whose exit code says nothing. */
export function hasChanges(plan: PlanJson): boolean {
  const writes = changedResources(plan).some((resource) => actionOf(resource) !== 'read');
  return writes || plan.action_invocations.length > 0 || changedOutputs(plan).length > 0;
}

export function countChanges(resources: ResourceChangeJson[]): ChangeCounts {
  const managed = resources.filter(({ mode }) => mode !== 'data').map(({ change }) => change);
  const count = (action: string) => managed.filter((one) => one.actions.includes(action)).length;
  return {
    add: count('create'),
    change: count('update'),
    destroy: count('delete'),
    import: managed.filter((one) => one.importing).length,
    forget: count('forget'),
  };
}

function isNoOp(change: ChangeJson): boolean {
  return change.actions.join() === 'no-op';
}
