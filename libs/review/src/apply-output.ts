import type { ApplyResult } from '#core/run-gateway';
import { ADDRESS_PATTERN } from './plan-text.js';

type Completed = ApplyResult['completed'];

const ACTIONS: Record<string, Completed[number]['action']> = {
  Creation: 'created',
  Modifications: 'updated',
  Destruction: 'destroyed',
  Import: 'imported',
};
const SUBJECT = String.raw`^(${ADDRESS_PATTERN})(?: \(deposed object \w+\))?: `;
const COMPLETED = new RegExp(String.raw`${SUBJECT}(\w+) complete\b`, 'gmu');
const STARTED = new RegExp(`${SUBJECT}(?:Creating|Modifying|Destroying|Importing)`, 'mu');
const STALE = /^Error: Saved plan (?:is stale|does not match the given state)$/m;

export function findCompleted(output: string): Completed {
  return [...output.matchAll(COMPLETED)].flatMap(([, address, word]) => {
    const action = ACTIONS[word ?? ''];
    return address && action ? [{ address, action }] : [];
  });
}

/** The engines have no exit code for this. A provider's error may quote the same words. */
export function wasRefusedAsStale(output: string): boolean {
  return STALE.test(output) && !hasStartedAChange(output);
}

export function hasStartedAChange(output: string): boolean {
  return STARTED.test(output);
}
