import type { ResourceChangeJson } from '../plan-json.js';

export function does({ change }: ResourceChangeJson, action: string): boolean {
  return change.actions.includes(action);
}

export function doesOnly({ change }: ResourceChangeJson, action: string): boolean {
  return change.actions.length === 1 && change.actions[0] === action;
}

/** Whether an object with the `after` values comes of it. */
export function writes(resource: ResourceChangeJson): boolean {
  return does(resource, 'create') || does(resource, 'update');
}
